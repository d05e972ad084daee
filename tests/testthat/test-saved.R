skip_without_python()

saved <- test_path("..", "saved", "format-1")
skip_if_not(dir.exists(saved), "the saved results are in the checkout only")

test_that("fits that an earlier release saved from R still print, plot and predict as they did", {
  for (case in readRDS(file.path(saved, "fits.rds"))) {
    expect_output(print(case$fit), "Tables: ")
    expect_gt(nrow(tidy(case$fit)), 0)
    plot(case$fit, file = figure <- withr::local_tempfile(fileext = ".svg"))
    expect_gt(file.size(figure), 1000)
    expect_equal(predict(case$fit, case$newdata)[names(case$predicted)], case$predicted, tolerance = 1e-4)
  }
})

test_that("folders that an earlier release saved open with all their rows", {
  for (folder in dirname(Sys.glob(file.path(saved, "*", "run.json")))) {
    result <- read_polscale(folder)
    for (table in result$run$tables) {
      stored <- file.path(folder, paste0(table, ".parquet"))
      parts <- if (dir.exists(stored)) dir(stored, full.names = TRUE) else stored
      rows <- vapply(parts, function(part) nrow(arrow::read_parquet(part, as_data_frame = FALSE)), 1)
      expect_equal(nrow(result[[table]]), sum(rows))
    }
  }
})

test_that("R's own metadata in a table is never unserialized", {
  folder <- withr::local_tempfile()
  marked <- arrow::vctrs_extension_array(structure(1:2, class = "marker"))
  table <- data.frame(plain = 1:2)
  attr(table$plain, "marker") <- TRUE
  table <- arrow::arrow_table(table, nested = arrow::StructArray$create(inner = marked))
  dir.create(folder)
  arrow::write_parquet(table, path <- file.path(folder, "odd.parquet"))
  record <- '{"format_version": 1, "kind": "Result", "tables": ["odd"], "other_files": [], "settings": {},
    "files": {"odd.parquet": %d}}'
  writeLines(sprintf(record, file.size(path)), file.path(folder, "run.json"))
  expect_s3_class(arrow::read_parquet(path)$nested$inner, "marker")
  odd <- read_polscale(folder)$odd
  expect_identical(list(odd$plain, odd$nested$inner), list(1:2, 1:2))
})
