skip_without_python()

test_that("an error has the shell's message and a class", {
  table <- withr::local_tempfile(fileext = ".parquet")
  arrow::write_parquet(speeches[1:3], table)
  error <- expect_error(textmodel_tvtbip(table), class = "polscale_input_error")
  expect_s3_class(error, "polscale_error")
  expect_error(shell("ideal", "fit", table, "--out", tempfile()), conditionMessage(error), fixed = TRUE)
})

test_that("a warning is an R warning, each time", {
  for (attempt in 1:2) {
    expect_warning(
      textmodel_tvtbip(counts(), 2, speaker = "name", max_sweeps = 2, jobs = 1),
      class = "polscale_convergence_warning"
    )
  }
})

test_that("a mistaken option is named", {
  refused <- function(message, ...) {
    expect_error(textmodel_polfish(...), message, class = "polscale_input_error")
  }
  refused("Did you mean `min_count`", counts(), min.count = 2)
  refused("`seed` must be a whole number", counts(), seed = 1.5)
  refused("`overwrite` must be TRUE or FALSE", counts(), overwrite = "no")
  refused("`engine` must be one of auto, r, native", counts(), engine = "fast")
  refused("`low` cannot be NA", counts(), low = NA)
  refused("Name a column", speeches, id = speeches$doc_id)
  refused("must be named", counts(), c(1, 2))
  refused("`x` is needed")
  refused("If `x` holds texts", speeches$text)
  refused("cannot be a matrix", diag(3))
  refused("Give one of its tables", polfish())
  refused("whole counts", quanteda::dfm_weight(counts(), "prop"))
  refused("not UTF-8", data.frame(text = `Encoding<-`("caf\xe9", "UTF-8")))
})

test_that("Latin-1 text is converted", {
  latin <- transform(speeches, text = iconv(text, "UTF-8", "latin1"))
  expect_true("d\u00e1il" %in% textmodel_polfish(latin, engine = "native")$terms$term)
})

test_that("the wrappers name only options that Python has, and hold no defaults", {
  exports <- getNamespaceExports("polscale")
  for (verb in grep("^(textmodel|evidence|ideal|inspect|scale)|hearings", exports, value = TRUE)) {
    arguments <- formals(verb)
    optional <- arguments[!vapply(arguments, is.symbol, TRUE)]
    expect_null(unlist(optional))
    expect_in(as.character(names(optional)), polscale_options(verb)$option)
  }
  expect_output(print(polscale_options(evidence_sample)), "c(\"coder1\", \"coder2\")", fixed = TRUE)
})

test_that("notes show unless they are turned off", {
  notes <- function(...) {
    trimws(reticulate::py_capture_output(textmodel_topicscale(counts(), 2, engine = "native", jobs = 1, ...)))
  }
  expect_match(notes(quiet = FALSE), "Placed 96 documents")
  expect_identical(notes(), "")
})

test_that("the doctor reports the real Python", {
  expect_output(checks <- polscale_doctor(), "polscale")
  expect_no_match(checks$found[checks$component == "Python"], tempdir(), fixed = TRUE)
})
