\name{inspect_corpus}
\alias{inspect_corpus}
\title{See what a fit would read, drop and keep}
\description{
A dry run of the preprocessing of \code{\link{textmodel_tvtbip}()} or \code{\link{textmodel_polfish}()}. With the
same options its numbers are the fit's. This is \command{polscale inspect}.
}
\usage{
inspect_corpus(x, ..., method = NULL, where = NULL, paragraphs = NULL,
  language = NULL)
}
\arguments{
\item{x}{A \pkg{quanteda} \code{corpus}, \code{tokens} or \code{dfm}; a data frame of texts, or of counts in
  long form; or paths that the shell command reads.}
\item{...}{The fits' options for choosing columns, words and thresholds. \code{polscale_options(inspect_corpus)}
  lists them.}
\item{method}{Whose preprocessing to run: \code{"ideal"}, \code{"scale"}, or \code{"auto"}, which chooses from the
  options and the data.}
\item{where, paragraphs, language}{Which documents to use, and how to read them: see \link{polscale-package}.}
}
\value{
A \link{polscale_result} with the tables \code{columns}, \code{steps}, \code{periods} and \code{terms}.
\code{run$problems} says why the fit would refuse the corpus, if it would.
}
\examples{
if (polscale_available() && requireNamespace("quanteda", quietly = TRUE)) {
  inspect_corpus(quanteda::data_corpus_inaugural, where = "Year > 1960", paragraphs = TRUE)
}
}
