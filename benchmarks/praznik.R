# Usage: Rscript praznik.R CELLS ROWS COLUMNS K REPEATS
# CELLS holds bytes, column after column; the last column is the class.
# Prints a line for each method: its name, its best time in seconds, and its picks counted from 0.
library(praznik)

arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(arguments[-1])
rows <- sizes[1]
columns <- sizes[2]
cells <- matrix(readBin(arguments[1], "integer", rows * (columns + 1), size = 1), rows)

# Factors are praznik's own form of input, so making them is not timed.
X <- list2DF(lapply(seq_len(columns), function(column) factor(cells[, column])))
names(X) <- paste0("c", seq_len(columns))
Y <- factor(cells[, columns + 1])

for (name in c("CMIM", "MRMR", "JMI")) {
  best <- Inf
  for (turn in seq_len(sizes[4])) {
    start <- Sys.time()
    result <- get(name)(X, Y, k = sizes[3], threads = 1)
    best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(name, best, result$selection - 1, "\n")
}
