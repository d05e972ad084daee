# A result is a list of data frames and `run`. Its attribute "state" has what Python needs to take it back.

# Each kind's class, the table with a row for each observation, and its tables of estimates with their keys.
kinds <- list(
  IdealPoints = list(
    class = "textmodel_tvtbip", rows = "documents",
    estimates = list(ideal_points = c("period", "speaker"), partisanship = "period")
  ),
  Wordfish = list(
    class = "textmodel_polfish", rows = "positions", estimates = list(positions = "doc_id", terms = "term")
  ),
  TopicScale = list(
    class = c("textmodel_topicscale", "textmodel_polfish"), rows = "positions",
    estimates = list(topics = "topic", positions = "doc_id", terms = "term")
  ),
  IdealPrediction = list(
    class = "ideal_prediction", rows = "documents", estimates = list(ideal_points = c("period", "speaker"))
  ),
  IdealValidation = list(
    class = "ideal_validation", rows = "matches", estimates = list(correlations = c("period", "party"))
  ),
  Simulation = list(class = "ideal_simulation", rows = "documents"),
  ScalePrediction = list(
    class = "scale_prediction", rows = "positions", estimates = list(positions = "doc_id")
  ),
  Inspection = list(class = "corpus_inspection", rows = "steps"),
  Hearings = list(class = "polscale_hearings", rows = "turns"),
  CodingSample = list(class = "evidence_sample", rows = "sample"),
  Instrument = list(
    class = "evidence_instrument", rows = "labels", estimates = list(metrics = c("era", "metric"))
  ),
  ModelComparison = list(
    class = "evidence_comparison", rows = "labels", estimates = list(metrics = c("model", "metric"))
  ),
  Scores = list(class = "evidence_scores", rows = "scores"),
  Drift = list(
    class = "evidence_drift",
    estimates = list(
      seam = "instrument", eras = c("era", "instrument", "metric"), steps = c("instrument", "congress")
    )
  ),
  Regression = list(
    class = "evidence_regression",
    estimates = list(coefficients = c("model", "term"), by_congress = "congress")
  )
)

new_result <- function(parts) {
  state <- parts$state
  if (parts$portable) {
    names <- dir(state$folder, recursive = TRUE)
    paths <- stats::setNames(file.path(state$folder, names), names)
    state$contents <- lapply(paths, function(path) readBin(path, "raw", file.size(path)))
  }
  structure(
    c(lapply(parts$tables, from_stream), list(run = parts$run)),
    state = state,
    class = c(kinds[[state$kind]]$class, "polscale_result")
  )
}

result_parts <- function(x, needs_files) {
  state <- attr(x, "state")
  list(
    kind = state$kind, record = state$record, schemas = state$schemas, needs_files = needs_files,
    folder = if (is.null(state$contents)) state$folder else unpack(state),
    tables = lapply(tables_of(x), to_stream)
  )
}

# Write out the files that travel inside a result, once in each session.
unpack <- function(state) {
  folder <- file.path(temporary_home(), basename(state$folder))
  paths <- file.path(folder, names(state$contents))
  for (i in which(!file.exists(paths) | file.size(paths) != lengths(state$contents))) {
    dir.create(dirname(paths[i]), recursive = TRUE, showWarnings = FALSE)
    writeBin(state$contents[[i]], paths[i])
  }
  folder
}

temporary_home <- function() file.path(tempdir(check = TRUE), "polscale")

tables_of <- function(x) unclass(x)[intersect(names(attr(x, "state")$schemas), names(x))]

kind_of <- function(x) kinds[[attr(x, "state")$kind]]

check_result <- function(x) {
  if (!inherits(x, "polscale_result")) input_error("`x` must be a polscale result, not a ", class(x)[1], ".")
  x
}
