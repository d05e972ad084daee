\name{textmodel_tvtbip}
\alias{textmodel_tvtbip}
\title{Speakers' ideal points over time}
\description{
Fits time-varying text-based ideal points (TV-TBIP): each speaker's position in each period, and the topics on
which speakers differ. This is \command{polscale ideal fit}.
}
\usage{
textmodel_tvtbip(x, topics = NULL, ..., speaker = NULL, party = NULL,
  period = NULL, low = NULL, high = NULL, bootstrap = NULL, seed = NULL,
  out = NULL)
}
\arguments{
\item{x}{A \pkg{quanteda} \code{corpus}, \code{tokens} or \code{dfm}; a data frame of texts, or of counts in
  long form; or paths that the shell command reads. A \code{dfm} is used as it is.}
\item{topics}{The number of topics, or several, of which the one that best predicts held-out words is kept.}
\item{...}{Further options, such as \code{where}, \code{language}, \code{ngrams}, \code{min_speeches} and \code{scheduler}.
  \code{polscale_options(textmodel_tvtbip)} lists them, with the defaults that \code{NULL} stands for.}
\item{speaker, party, period}{The names of those docvars, if they are not so named. Party orients and describes
  the scale and never enters the fit. \code{period} may also be \code{"year"}, \code{"quarter"} or
  \code{"congress"}, to take periods from a docvar of dates.}
\item{low, high}{A party or speaker to put at the negative and at the positive end.}
\item{bootstrap}{Refit this many times on resampled speeches, for intervals on positions, ranks and gaps.}
\item{seed}{The seed of all random draws.}
\item{out}{A folder in which to save the result too.}
}
\value{
A \link{polscale_result}. Its main tables are \code{ideal_points}, \code{partisanship}, \code{topics} and
\code{topic_terms}.
}
\seealso{\code{\link{ideal_validate}()}, \code{\link{ideal_predict}()}}
\examples{
if (polscale_available()) {
  legislature <- ideal_simulate(periods = 2, speakers = 12, speeches = 200, terms = 100)
  fit <- textmodel_tvtbip(legislature$counts, topics = 5, documents = legislature$documents)
  head(tidy(fit))
}
}
