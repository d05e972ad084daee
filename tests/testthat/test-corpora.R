skip_without_python()

native <- function(x, ...) textmodel_polfish(x, low = "party=D", high = "party=R", engine = "native", ...)

test_that("an inspection has the fit's numbers, and writes and draws nothing", {
  seen <- inspect_corpus(corpus(), method = "scale", where = "votes > 40")
  fit <- native(corpus(), where = "votes > 40")
  expect_s3_class(seen, "corpus_inspection")
  expect_output(print(seen), "96 documents")
  expect_equal(sum(tidy(seen)$dropped), sum(unlist(fit$run$dropped)))
  expect_setequal(seen$terms$term, fit$terms$term)
  expect_error(plot(seen), "nothing to draw", class = "polscale_input_error")
})

test_that("filters keep the rows that R would, with their docvars' types", {
  fit <- native(corpus(), where = c("votes > 10", "sitting < 2002-01-01", "grade = high"))
  kept <- subset(speeches, votes > 10 & sitting < as.Date("2002-01-01") & grade == "high")
  columns <- c("doc_id", "name", "party", "sitting", "grade")
  expect_identical(fit$positions[columns], kept[columns], ignore_attr = "row.names")
})

test_that("paragraphs keep their parent's id and docvars", {
  two <- with(speeches, data.frame(doc_id = 1:96, text = paste0(text, "\n\n", text), party))
  positions <- native(two, paragraphs = TRUE)$positions
  expect_identical(positions$doc_id[1:3], c("1#1", "1#2", "2#1"))
  expect_identical(positions$parent_id, rep(two$doc_id, each = 2))
  expect_identical(positions$party, rep(two$party, each = 2))
})

test_that("a language brings its stop words and lemmas", {
  german <- transform(speeches, text = paste(text, "und die H\u00e4user"))
  terms <- native(german, language = "de")$terms$term
  expect_in("haus", terms)
  expect_false("und" %in% terms)
})

test_that("a file in any format gives what the data frame does", {
  plain <- with(speeches, data.frame(doc_id = sprintf("s%02d", 1:96), text, party = as.character(party)))
  folder <- withr::local_tempdir()
  at <- function(name) file.path(folder, name)
  arrow::write_feather(plain, at("a.arrow"))
  lines <- sprintf('{"doc_id": "%s", "text": "%s", "party": "%s"}', plain$doc_id, plain$text, plain$party)
  writeLines(lines, at("a.jsonl"), useBytes = TRUE)
  dir.create(at("my texts"))
  Map(writeLines, plain$text, at(paste0("my texts/", plain$doc_id, ".txt")), useBytes = TRUE)
  expected <- coef(native(plain))
  expect_equal(coef(native(at("a.arrow"))), expected)
  expect_equal(coef(native(at("a.jsonl"))), expected)
  expect_equal(coef(native(at("my texts"), documents = plain[-2])), expected)
})

test_that("the scheduler's name reaches the executor", {
  expect_error(native(counts(), scheduler = "no address"), "no address|Dask", class = "polscale_error")
})

test_that("reading a text file prints no warning of Arrow's", {
  output <- in_new_session(quote({
    path <- tempfile(fileext = ".csv")
    write.csv(data.frame(text = rep("taxes and schools", 5)), path)
    for (again in 1:2) polscale::inspect_corpus(path, lemmas = "none")$terms
  }))
  expect_false(any(grepl("Signal stop source", output)))
})
