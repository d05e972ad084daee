# Arguments on their way to Python. Tables cross as Arrow streams, and a dfm as its non-zero cells.

to_python <- function(value, name, needs_files) {
  if (name == "source") name <- "x"
  # The class attribute, since asking whether an S4 object inherits would attach its package.
  kind <- intersect(c("dfm", "tokens", "corpus"), attr(value, "class"))
  if (length(kind) > 0) {
    return(list(kind = kind[1], tables = lapply(the$bridge$quanteda_tables(value), to_stream)))
  }
  if (inherits(value, "polscale_result")) value <- list(value)
  if (is.list(value) && length(value) > 0 && all(vapply(value, inherits, TRUE, "polscale_result"))) {
    return(list(results = lapply(unname(value), result_parts, needs_files)))
  }
  if (is.data.frame(value)) return(list(tables = list(documents = to_stream(flat_table(value, name)))))
  if (inherits(value, "formula")) value <- deparse1(value)
  if (inherits(value, c("factor", "Date", "integer64"))) value <- as.character(value)
  if (!is.atomic(value) || !is.null(dim(value))) {
    input_error(
      "`", name, "` cannot be a ", class(value)[1], ".",
      if (name == "x") " Give a quanteda corpus, tokens or dfm, a data frame, or paths."
    )
  }
  if (anyNA(value)) input_error("`", name, "` cannot be NA. Leave it out, or NULL, for its default.")
  if (name == "x" && any(grepl(" ", value)) && !any(suppressWarnings(file.exists(as.character(value))))) {
    input_error("There is no file \"", substr(value[1], 1, 80), "\". If `x` holds texts, give corpus(x).")
  }
  list(values = as.list(as.vector(unname(value))))
}

# Row names stand in for a missing doc_id, as they do in quanteda's corpus().
flat_table <- function(table, name) {
  if (length(nested <- names(Filter(function(column) NCOL(column) > 1, table))) > 0) {
    input_error("The column \"", nested[1], "\" of `", name, "` is itself a table. Split it or drop it.")
  }
  columns <- lapply(table, the$bridge$flat_column)
  has_ids <- any(grepl("^doc[ _.-]*id$", names(table), ignore.case = TRUE))
  if (!has_ids && is.character(attr(table, "row.names"))) columns$doc_id <- row.names(table)
  list2DF(columns)
}

to_stream <- function(table) arrow::write_to_raw(table, format = "stream")

from_stream <- function(stream) {
  # Plain vectors, so that a result owes nothing to Arrow. Python has already narrowed what integers it may.
  before <- options(arrow.use_altrep = FALSE, arrow.int64_downcast = FALSE)
  on.exit(options(before))
  table <- arrow::read_ipc_stream(stream, as_data_frame = FALSE)
  # Not list2DF(), which refuses a column that is itself a table, as a nested field of JSON is.
  structure(as.list(table$to_data_frame()), class = "data.frame", row.names = .set_row_names(table$num_rows))
}
