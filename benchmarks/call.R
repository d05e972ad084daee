# The R side of bench_commands.py: read the data frames, make one call, and print its result.

call <- jsonlite::fromJSON(commandArgs(trailingOnly = TRUE))
for (name in call$frames) call$options[[name]] <- as.data.frame(arrow::read_parquet(call$options[[name]]))
print(do.call(polscale::polscale_call, c(list(call$name, quiet = TRUE), call$options)))
