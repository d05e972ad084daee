# Not inspect(), which tm and lavaan export.
inspect_corpus <- function(x, ..., method = NULL, where = NULL, paragraphs = NULL, language = NULL) {
  forward("inspect", ...)
}
