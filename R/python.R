# Finding and starting Python, which waits until a function needs it.

the <- new.env(parent = emptyenv())

polscale_available <- function() {
  !inherits(tryCatch(host(), polscale_setup_error = identity), "error")
}

# The Python module that takes our calls.
host <- function() {
  if (is.null(the$host)) {
    if (!reticulate::py_available()) start_python(find_python())
    module <- tryCatch(reticulate::import("polscale.api.r_host"), error = function(condition) {
      setup_error(
        "R is using the Python at ", reticulate::py_exe(), ", which cannot import polscale (",
        sub("\n.*", "", conditionMessage(condition)), "). Restart R, then run polscale_setup()."
      )
    })
    # R's arrow may share a library with pyarrow, which then prints a warning whenever it reads a text file.
    reticulate::import("pyarrow")$enable_signal_handlers(FALSE)
    the$bridge <- new.env(parent = baseenv())
    for (file in module$helper_files()) sys.source(file, the$bridge)
    the$host <- module
    reg.finalizer(the, function(the) the$host$close(), onexit = TRUE)
  }
  the$host
}

find_python <- function() {
  remembered <- if (file.exists(choice_file())) readLines(choice_file(), n = 1, warn = FALSE)
  found <- c(the$python, Sys.getenv("RETICULATE_PYTHON"), python_beside(), remembered)
  found <- found[nzchar(found)]
  if (length(found) == 0) {
    setup_error(
      "polscale's Python side is not set up. Install it with polscale_setup(from = \"path/to/checkout\"), ",
      "or name a Python that has it with polscale_setup(python = \"path/to/python\")."
    )
  }
  if (!file.exists(found[1])) {
    setup_error("There is no Python at ", found[1], ". Name another with polscale_setup().")
  }
  found[1]
}

# `make setup` puts this package in .venv/lib/R/library. A conda R may keep its packages elsewhere.
python_beside <- function() {
  prefixes <- dirname(dirname(c(dirname(dirname(system.file(package = "polscale"))), R.home())))
  pythons <- file.path(prefixes, "bin", "python")
  pythons[file.exists(pythons) & file.exists(file.path(prefixes, "bin", "polscale"))]
}

start_python <- function(python) {
  # The first to load a shared library chooses its version, and conda's arrow cannot use the system's OpenSSL.
  if (is_conda(R.home())) loadNamespace("arrow")
  # Should this Python fail, reticulate is not to download one of its own.
  variables <- c(RETICULATE_PYTHON = without_conda(python), RETICULATE_USE_MANAGED_VENV = "no")
  # Python keeps these for its child processes, whose R must find the packages that this session does.
  variables["R_LIBS"] <- paste(.libPaths(), collapse = .Platform$path.sep)
  if (!l10n_info()[["UTF-8"]]) {
    # Python takes the encoding of file names from the locale in which it starts, and sets R's to it.
    variables["LC_ALL"] <- "C.UTF-8"
    locale <- Sys.getlocale("LC_CTYPE")
    on.exit(Sys.setlocale("LC_CTYPE", locale))
  }
  tryCatch(with_variables(variables, reticulate::py_config()), error = function(condition) {
    setup_error(python, " cannot be started: ", conditionMessage(condition))
  })
  # Worker processes and the doctor's advice need the real path, which outlasts the link.
  system <- reticulate::import("sys")
  system$executable <- file.path(normalizePath(dirname(python)), basename(python))
}

# reticulate activates a conda environment by running conda, which takes seconds and fails where conda is not
# on the PATH, as in RStudio. Ours needs no activation, and through a link it is not taken for conda's.
without_conda <- function(python) {
  if (.Platform$OS.type != "unix" || !is_conda(python)) return(python)
  link <- file.path(tempfile("python"), "bin", "python")
  dir.create(dirname(link), recursive = TRUE)
  if (file.symlink(normalizePath(python), link)) link else python
}

# `path` is an environment's bin/python or lib/R.
is_conda <- function(path) dir.exists(file.path(dirname(dirname(path)), "conda-meta"))

with_variables <- function(variables, code) {
  before <- Sys.getenv(names(variables), unset = NA, names = TRUE)
  on.exit({
    Sys.unsetenv(names(before))
    if (!all(is.na(before))) do.call(Sys.setenv, as.list(before[!is.na(before)]))
  })
  do.call(Sys.setenv, as.list(variables))
  code
}

choice_file <- function() file.path(tools::R_user_dir("polscale", "config"), "python")
