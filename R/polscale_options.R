polscale_options <- function(fun) {
  name <- if (is.character(fun)) fun else sub("^polscale::", "", deparse1(substitute(fun)))
  renamed <- c(
    textmodel_tvtbip = "ideal_fit", textmodel_polfish = "scale_wordfish", textmodel_topicscale = "scale_fit",
    read_hearings = "hearings_parse", inspect_corpus = "inspect"
  )
  found <- host()$describe(if (name %in% names(renamed)) renamed[[name]] else name)
  if (is.null(found)) input_error("`fun` must be a function that takes options, such as textmodel_tvtbip.")
  structure(list2DF(lapply(found, as.character)), class = c("polscale_options", "data.frame"))
}

print.polscale_options <- function(x, ...) {
  if (!all(c("option", "default", "help") %in% names(x))) return(NextMethod())
  help <- vapply(x$help, function(text) paste(strwrap(text, indent = 4, exdent = 4), collapse = "\n"), "")
  writeLines(paste0(x$option, " = ", x$default, "\n", help))
  invisible(x)
}
