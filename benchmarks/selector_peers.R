# Usage: Rscript selector_peers.R METHOD CELLS ROWS COLUMNS OUT
# CELLS holds doubles, column after column; the last column is the class.
# OUT gets doubles: the least processor time, then the method's results.
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(arguments[3])
columns <- as.integer(arguments[4])
cells <- matrix(readBin(arguments[2], "double", rows * (columns + 1)), rows)
X <- cells[, seq_len(columns)]
X[is.nan(X)] <- NA
y <- factor(cells[, columns + 1])

timed <- function(run, repeats) {
  best <- Inf
  for (turn in seq_len(repeats)) {
    best <- min(best, sum(system.time(result <- run())[1:2]))
  }
  c(best, result)
}

# The p-values without a trend and with one, then the q-values without.
limma <- function() {
  genes <- t(X)
  design <- model.matrix(~y)
  tests <- function(trend) {
    fit <- limma::eBayes(limma::lmFit(genes, design), trend = trend)
    limma::topTable(fit, coef = 2:nlevels(y), number = Inf, sort.by = "none")
  }
  c(timed(function() tests(FALSE)$P.Value, 4), tests(TRUE)$P.Value, tests(FALSE)$adj.P.Val)
}

# The penalty at which each column enters, with classes weighted alike.
glmnet <- function() {
  family <- if (nlevels(y) == 2) "binomial" else "multinomial"
  weights <- 1 / as.vector(table(y)[y])
  path <- function() suppressWarnings(glmnet::glmnet(X, y, family, weights, alpha = 0.5))
  fit <- path()
  used <- if (nlevels(y) == 2) fit$beta != 0 else Reduce(`|`, lapply(fit$beta, `!=`, 0))
  c(timed(function() path()$npasses, 2)[1], apply(used, 1, function(at) max(0, fit$lambda[at])))
}

# For each column, whether it is confirmed.
boruta <- function() {
  set.seed(0)
  colnames(X) <- paste0("c", seq_len(columns))
  timed(function() Boruta::Boruta(X, y, num.threads = 1)$finalDecision == "Confirmed", 1)
}

writeBin(as.double(get(arguments[1])()), arguments[5])
