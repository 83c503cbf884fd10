# R's answers for one table.  Usage: Rscript answers.R METHOD INPUT.csv OUTPUT.txt [WEIGHTS.csv]
# Each output line is a name followed by numbers.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2])
x <- as.matrix(data[grep("^x", names(data))])
exact <- glm.control(epsilon = 1e-14, maxit = 100)

methods <- list(
  crr = function() {
    fit <- cmprsk::crr(data$time, data$status, x, gtol = 1e-12, maxiter = 100)
    incidence <- predict(fit, x[1:3, ])
    list(
      coefficients = fit$coef, standard_errors = sqrt(diag(fit$var)), log_likelihood = fit$loglik,
      incidence = t(incidence[findInterval(c(12, 24, 48), incidence[, 1]), -1])
    )
  },
  glm = function() {
    summarise <- function(fit) c(coef(fit), sqrt(diag(vcov(fit))), logLik(fit))
    list(
      plain = summarise(glm(died ~ x, binomial, data, control = exact)),
      weighted = summarise(glm(died ~ x, binomial, data, weight, offset = shift, control = exact))
    )
  },
  lmer = function() {
    results <- data.frame(patient = factor(row(x)), day = c(col(x)) - 3, value = c(x))
    # lme4's usual tolerance is too loose to compare flat likelihoods to one part in a thousand.
    control <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10))
    fit <- lme4::lmer(value ~ day + (day | patient), results, REML = TRUE, control = control)
    list(
      beta = lme4::fixef(fit), G = lme4::VarCorr(fit)$patient, sigma2 = sigma(fit)^2,
      level = coef(fit)$patient[, 1], slope = coef(fit)$patient[, 2]
    )
  },
  performance = function() {
    curve <- function(score) pROC::roc(data$died, score, direction = "<", quiet = TRUE)
    paired <- pROC::roc.test(curve(data$risk), curve(data$points), method = "delong")
    wald <- function(fit) c(tail(coef(fit), 1), tail(confint.default(fit), 1))
    smooth <- loess(died ~ risk, data, surface = "direct")
    list(
      risk = pROC::ci.auc(curve(data$risk))[c(2, 1, 3)],
      points = pROC::ci.auc(curve(data$points))[c(2, 1, 3)],
      difference = paired$conf.int, p_value = paired$p.value,
      intercept = wald(glm(died ~ 1, binomial, data, offset = qlogis(risk), control = exact)),
      slope = wald(glm(died ~ qlogis(risk), binomial, data, control = exact)),
      loess = predict(smooth, data.frame(risk = 1:12 / 20))
    )
  },
  # With k at the critical value, step() drops by likelihood-ratio test at 0.1.
  step = function() {
    counts <- as.matrix(read.csv(arguments[4]))
    started <- proc.time()
    results <- apply(counts, 1, function(count) {
      sample <- data[rep(seq_along(count), count), ]
      full <- do.call(glm, list(reformulate(colnames(x), "died"), binomial, sample))
      fit <- step(full, direction = "backward", k = qchisq(0.9, 1), trace = 0)
      slope <- coef(glm(data$died ~ predict(fit, data), binomial))[2]
      c(slope, colnames(x) %in% names(coef(fit)))
    })
    spent <- proc.time() - started
    list(slopes = results[1, ], kept = results[-1, ], seconds = c(spent[3], spent[1] + spent[2]))
  }
)

answers <- methods[[arguments[1]]]()
numbers <- sapply(answers, function(values) paste(sprintf("%.12g", values), collapse = " "))
writeLines(paste(names(answers), numbers), arguments[3])
