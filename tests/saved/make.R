# Adds fits that R has saved to a folder that make.py has filled: `Rscript tests/saved/make.R FOLDER`.

library(polscale)
setwd(commandArgs(TRUE))
read <- function(name) utils::read.csv(file.path("inputs", name), encoding = "UTF-8")
speeches <- transform(read("speeches.csv"), party = factor(party))
new <- read("new.csv")
sentences <- read("turns.csv")$text[1:5]

fits <- list(
  tvtbip = textmodel_tvtbip(speeches, 2, ngrams = 1, max_share = 1, min_speakers = 2, min_speeches = 1),
  topicscale = textmodel_topicscale(speeches, 2, engine = "native", sweeps = 5, rounds = 3),
  instrument = evidence_train(
    read("labels.csv"),
    encoder = dir("legacy/members", full.names = TRUE), weighting = "none", seeds = 1, precision = "float32"
  )
)
# Its models are inside it, and the session's temporary folder is of no use to anyone.
attr(fits$instrument, "state")$folder <- basename(attr(fits$instrument, "state")$folder)
saved <- Map(
  function(fit, data) list(fit = fit, newdata = data, predicted = predict(fit, data)),
  fits, list(new, new, sentences)
)
saveRDS(saved, "fits.rds", compress = "xz")
