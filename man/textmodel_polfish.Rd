\name{textmodel_polfish}
\alias{textmodel_polfish}
\alias{textmodel_topicscale}
\title{Documents and topics on one scale}
\description{
\code{textmodel_polfish()} places documents with Wordfish, as \command{polscale scale wordfish} does.
\code{textmodel_topicscale()} then places topics on the same scale with supervised LDA, as
\command{polscale scale fit} does.
}
\usage{
textmodel_polfish(x, ..., low = NULL, high = NULL, pool = NULL,
  dispersion = NULL, engine = NULL, seed = NULL, out = NULL)

textmodel_topicscale(x, topics = NULL, ..., low = NULL, high = NULL,
  pool = NULL, dispersion = NULL, engine = NULL, seed = NULL, out = NULL)
}
\arguments{
\item{x}{A \pkg{quanteda} \code{corpus}, \code{tokens} or \code{dfm}; a data frame of texts, or of counts in
  long form; or paths that the shell command reads. A \code{dfm} is used as it is.}
\item{topics}{The number of topics, or a range such as \code{4:25}, of which the lowest entropy is kept.}
\item{...}{Further options, such as \code{where}, \code{paragraphs}, \code{language}, \code{min_count} and \code{bootstrap}.
  \code{polscale_options(textmodel_topicscale)} lists them, with the defaults that \code{NULL} stands for.}
\item{low, high}{The name of a document at that end of the scale, or a group of them, as in
  \code{"party=Labour"}. Unlike the \code{dir} of \pkg{quanteda.textmodels}, these are never positions.}
\item{pool}{Docvars whose values define groups of documents to join.}
\item{dispersion}{\code{"poisson"}, or \code{"quasipoisson"} for errors that allow for words that come in bursts.}
\item{engine}{\code{"r"} for \pkg{quanteda.textmodels} and \pkg{lda}, \code{"native"} for the faster engine, or
  \code{"auto"}, which takes R for a small problem if those are installed.}
\item{seed}{The seed of all random draws.}
\item{out}{A folder in which to save the result too.}
}
\value{
A \link{polscale_result} with the tables \code{positions} and \code{terms}. Topic Scaling adds \code{topics},
\code{topic_terms}, \code{document_topics} and \code{model_selection}.
}
\examples{
if (polscale_available() && requireNamespace("quanteda", quietly = TRUE)) {
  addresses <- quanteda::corpus_subset(quanteda::data_corpus_inaugural, Year > 1960)
  fit <- textmodel_polfish(addresses, low = "1961-Kennedy", high = "2017-Trump")
  print(confint(fit))
  tidy(textmodel_topicscale(addresses, topics = 4, engine = "native"))
}
}
