# Time one call to an installed R package, for targets.py.
#
#   Rscript peers.R                                 print the installed peers and their versions
#   Rscript peers.R PEER fit FAMILY GROUPS FILE     FILE has a column of ranks for each item, then counts
#   Rscript peers.R survival regress FAMILY FILE    FILE has judge, rank, any weight and cluster, then the columns
#   Rscript peers.R PEER draw FAMILY ITEMS DRAWS CONCENTRATION
#
# The last line printed is the CPU seconds and the log-likelihood, which is NA where rankbook's cannot be compared with it.

one_row_each <- function(ranks, counts) ranks[rep(seq_along(counts), counts), ]

# Each entry prepares its input and returns the call to time. That call returns a function giving the log-likelihood.
fit <- list(
  pmr = function(family, groups, ranks, counts) {
    weighted <- startsWith(family, "weighted-")
    distance <- c(kendall = "tau", footrule = "foot", rho = "rho", rho2 = "rho2")[[sub("weighted-", "", family)]]
    model <- if (weighted) pmr::wdbm else pmr::dbm
    table <- data.frame(ranks, n = counts)
    function() {
      found <- model(table, dtype = distance)
      function() if (all(found@coef >= 0)) -found@min else NA
    }
  },
  rankdist = function(family, groups, ranks, counts) {
    classes <- c(
      kendall = "Kendall", rho2 = "Spearman", footrule = "Footrule", hamming = "Hamming", cayley = "Cayley",
      `weighted-kendall` = "Wtau"
    )
    control <- new(paste0("RankControl", classes[[family]]))
    data <- new("RankData", ranking = ranks, count = counts)
    start <- rep(0.5, if (family == "weighted-kendall") ncol(ranks) else 1)
    modes <- if (groups == 1) {
      list(rank(counts %*% ranks, ties.method = "first"))
    } else {
      lapply(sample(nrow(ranks), groups, prob = counts), function(row) ranks[row, ])
    }
    init <- new("RankInit",
      param.init = rep(list(start), groups), modal_ranking.init = modes, clu = groups, p.init = rep(1 / groups, groups)
    )
    function() {
      found <- RankDistanceModel(data, init, control)
      if (is.null(found$log_likelihood)) stop("rankdist abandoned the fit")
      function() if (all(unlist(found$param.est) >= 0)) sum(counts * log(found$expectation / sum(counts))) else NA
    }
  },
  MSmix = function(family, groups, ranks, counts) {
    rows <- one_row_each(ranks, counts)
    function() {
      found <- fitMSmix(rows, n_clust = groups, n_start = if (groups == 1) 1 else 10)$mod
      function() likMSmix(found$rho, found$theta, found$weights, rows)
    }
  },
  PerMallows = function(family, groups, ranks, counts) {
    rows <- one_row_each(ranks, counts)
    function() {
      found <- lmm(rows, dist.name = family)
      function() sum(log(apply(rows, 1, dmm, found$mode, found$theta, family)))
    }
  },
  movMF = function(family, groups, ranks, counts) {
    rows <- one_row_each(ranks, counts) %*% contr.poly(ncol(ranks)) # centred ranks span one dimension fewer
    function() {
      movMF(rows, groups, nruns = 10)
      function() NA
    }
  }
)

draw <- list(
  PerMallows = function(family, items, draws, concentration) rmm(draws, seq_len(items), concentration, family),
  MSmix = function(family, items, draws, concentration) {
    rMSmix(draws, items, rho = matrix(seq_len(items), 1), theta = concentration, weights = 1)
  }
)

regress <- function(long) {
  x <- as.matrix(long[startsWith(names(long), "X")])
  ended <- rep(1, nrow(long))
  function() {
    if (is.null(long$design.weight)) {
      return(coxph(Surv(long$rank, ended) ~ x + strata(long$judge), ties = "breslow"))
    }
    coxph(Surv(long$rank, ended) ~ x + strata(long$judge),
      ties = "breslow", weights = long$design.weight, cluster = long$design.cluster
    )
  }
}

cpu <- function() sum(proc.time()[1:2])

# The same rule as timing.py, except that a first call of over 5 s is not repeated.
measure <- function(call) {
  began <- cpu()
  result <- call()
  calls <- 1
  if (cpu() - began < 5) {
    began <- cpu()
    calls <- 0
    while (cpu() - began < 0.5) {
      call()
      calls <- calls + 1
    }
  }
  list(seconds = (cpu() - began) / calls, result = result)
}

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) {
  for (peer in intersect(c(names(fit), "survival"), rownames(installed.packages()))) cat(peer, format(packageVersion(peer)), "\n")
  quit()
}
peer <- arguments[1]
family <- arguments[3]
library(peer, character.only = TRUE)
set.seed(1)
if (arguments[2] == "fit") {
  table <- unname(as.matrix(read.csv(arguments[5])))
  storage.mode(table) <- "double"
  timed <- measure(fit[[peer]](family, as.integer(arguments[4]), table[, -ncol(table)], table[, ncol(table)]))
  log_likelihood <- timed$result()
} else if (arguments[2] == "regress") {
  long <- read.csv(arguments[4])
  timed <- measure(regress(long))
  log_likelihood <- timed$result$loglik[2]
  if (!is.null(long$design.weight)) { # coxph puts each judge's weight into the denominators too
    log_likelihood <- log_likelihood + sum(long$design.weight * log(long$design.weight))
  }
} else {
  sizes <- as.numeric(arguments[4:6])
  timed <- measure(function() draw[[peer]](family, sizes[1], sizes[2], sizes[3]))
  log_likelihood <- NA
}
cat("\n", format(timed$seconds, digits = 6), format(log_likelihood, digits = 12), "\n")
