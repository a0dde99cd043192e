# Usage: Rscript counts.R METHOD FOLDER ROWS COLUMNS REPEATS
# FOLDER holds `cells`, doubles with a sample after a sample, and `samples.csv`, whose last column
# is the outcome and whose others are covariates. `out` gets doubles: the time, then the results.
suppressMessages(library(edgeR))
arguments <- commandArgs(trailingOnly = TRUE)
inside <- function(name) file.path(arguments[2], name)
size <- as.integer(arguments[3:4])
cells <- matrix(readBin(inside("cells"), "double", prod(size)), size[2])
samples <- read.csv(inside("samples.csv"), stringsAsFactors = TRUE)
design <- model.matrix(~., samples)
tested <- which(attr(design, "assign") == ncol(samples))

p_values <- function(values) {
  topTable(eBayes(lmFit(values, design)), tested, Inf, sort.by = "none")$P.Value
}

# Each sample's factor, then each column's p-value, which is NA if it was dropped.
by_voom <- function() {
  counts <- DGEList(cells)
  kept <- filterByExpr(counts, design)
  counts <- suppressWarnings(calcNormFactors(counts[kept, , keep.lib.sizes = FALSE]))
  c(counts$samples$norm.factors, replace(rep(NA, size[2]), kept, p_values(voom(counts, design))))
}

by_limma <- function() suppressWarnings(p_values(cells))

# The penalty at which each column enters.
by_glmnet <- function() {
  fit <- glmnet::glmnet(t(cells), samples[[ncol(samples)]], alpha = 0.5)
  apply(fit$beta != 0, 1, function(at) max(0, fit$lambda[at]))
}

run <- get(paste0("by_", arguments[1]))
seconds <- replicate(as.integer(arguments[5]), sum(system.time(result <<- run())[1:2]))
writeBin(as.double(c(min(seconds), result)), inside("out"))
