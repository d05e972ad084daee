\name{polscale-package}
\alias{polscale-package}
\alias{polscale}
\docType{package}
\title{Measure political text}
\description{
\tabular{ll}{
What would a fit make of my texts? \tab \code{\link{inspect_corpus}()} \cr
Where does each speaker stand, period by period? \tab \code{\link{textmodel_tvtbip}()} \cr
Where does each document sit? \tab \code{\link{textmodel_polfish}()} \cr
Which topics put it there? \tab \code{\link{textmodel_topicscale}()} \cr
Who said what in a hearing? \tab \code{\link{read_hearings}()} \cr
Who reaches for evidence? \tab \code{\link{evidence_train}()}, \code{\link{evidence_regress}()}
}
The work is done by the Python package \samp{polscale}, which starts when it is first needed: see
\code{\link{polscale_setup}()}. Every function returns a \link{polscale_result}.
}
\section{Options}{
Each function takes every option of its shell command, with underscores: \option{--min-count 5} is
\code{min_count = 5}, and an option that the shell repeats is a vector. \code{NULL} leaves the default.
\code{\link{polscale_options}()} lists them all, with their defaults. Most functions take these:
\describe{
\item{\code{out}, \code{overwrite}}{A folder in which to save the result too, and whether to replace an earlier
  one. With \code{out}, a long run that was interrupted resumes.}
\item{\code{seed}}{The seed of all random draws. \code{set.seed()} has no effect.}
\item{\code{where}}{Filters on columns or docvars, as text, all of which a document must pass:
  \code{c("year >= 1990", "party != I")}. They are not R code.}
\item{\code{paragraphs}}{\code{TRUE} makes each paragraph a document.}
\item{\code{language}}{The language of the texts, by name or code, which sets the stop words and the lemmas.}
\item{\code{jobs}}{The number of cores to use.}
\item{\code{scheduler}}{The address of a Dask scheduler, or its scheduler file, to run the parallel work there.}
\item{\code{quiet}}{\code{TRUE} hides notes and progress. \code{options(polscale.quiet = TRUE)} does so for all calls.}
}
}
\section{Files}{
Wherever \code{x} may be paths, they may be CSV, TSV, Excel, Parquet, Arrow, JSON Lines or Stata tables, or a folder of
text files.
}
\section{Conditions}{
Errors have the shell's message, and the class \code{polscale_error} with one of \code{polscale_input_error},
\code{polscale_output_error}, \code{polscale_fit_error}, \code{polscale_worker_error} and
\code{polscale_setup_error}. Warnings have the class
\code{polscale_warning}, and that of a fit that has not settled \code{polscale_convergence_warning} too.
}
