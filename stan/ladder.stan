// The three lower rungs: unpooled skills and difficulties, gamma or inverse gamma times, with or without forfeits.
// The model block is the model. Everything before it maps near-standard-normal raw values to its parameters.
functions {
  #include functions/bend.stan
  #include functions/forfeits.stan
  #include functions/gamma_densities.stan
}
data {
  #include data/entries.stan
  int<lower=0, upper=1> inverse; // inverse gamma times, or else gamma
  int<lower=0, upper=1> models_forfeits;
  real anchor_guess;
  real mean_level_guess;
}
transformed data {
  #include data/derived.stan
  int habit_count = models_forfeits * racer_count;
  vector[finish_count] seconds = exp(log_seconds);
}
parameters {
  real z_psi;
  vector[racer_count] z_skill;
  vector[seed_count] z_seed;
  vector[habit_count] z_beta;
  vector[habit_count] z_kappa;
}
transformed parameters {
  real eta; // log mean seconds of the anchor racer on the anchor seed
  real psi = exp(log_psi_centre + log_psi_spread * z_psi); // variance of a time over its squared mean
  vector[racer_count] rel_skills;
  vector[seed_count] rel_difficulties;
  vector[habit_count] betas;
  vector[habit_count] kappas;
  {
    // Every prior is centred on an anchor, so all other racers or seeds add to what is known about it.
    real noise = inverse ? inv(inv(psi) + 1.5) : psi;
    vector[racer_count] own = own_evidence .* rep_vector(inv(noise), racer_count);
    vector[racer_count] skill_prior = (racer_pooled + (racer_count - 1) * (1 - racer_pooled)) / square(skill_sd);
    vector[racer_count] skill_precision = own + skill_prior;
    vector[racer_count] skill = (own .* skill_guess + racer_pooled * skill_guess[anchor_racer] / square(skill_sd)
                                 + z_skill .* sqrt(skill_precision)) ./ skill_precision;

    vector[seed_count] seed_prior = (seed_pooled + (seed_count - 1) * (1 - seed_pooled)) / square(difficulty_sd);
    vector[seed_count] seed_centre = seed_pooled * anchor_guess + (1 - seed_pooled) * mean_level_guess;
    vector[seed_count] seed_precision = seed_finishes .* rep_vector(inv(noise), seed_count) + seed_prior;
    vector[seed_count] field_total = csr_matrix_times_vector(seed_count, racer_count, ones, finish_racer,
                                                             first_finish, skill);
    vector[seed_count] level = ((seed_log_seconds + field_total) / noise + 0.5 * seed_finishes
                                + seed_prior .* seed_centre + z_seed .* sqrt(seed_precision)) ./ seed_precision;

    // Measuring from the anchors loses one direction, a shift of all skills and levels. A proper prior pins it.
    jacobian += normal_lpdf(dot_product(pin_weights, skill - skill_guess) | 0, sqrt(noise / total_evidence));
    jacobian += log(psi) - 0.5 * (sum(log(skill_precision)) + sum(log(seed_precision)));

    real anchor_level = level[anchor_seed];
    real anchor_skill = skill[anchor_racer];
    eta = anchor_level - anchor_skill;
    rel_skills = skill - anchor_skill;
    rel_difficulties = level - anchor_level;
    if (models_forfeits) {
      betas = scale_jacobian(z_beta, beta_centre, beta_spread, beta_skew, 1);
      kappas = thresholds_jacobian(z_kappa, betas, forfeit_information, kappa_sd, kappa_centre, kappa_log_spread,
                                   kappa_skew)
               - kappa_pull .* (skill - kappa_origin + (eta - eta_guess));
    }
  }
}
model {
  eta ~ normal(eta_mean, eta_sd);
  psi ~ normal(0, psi_sd);
  target += -0.5 * (dot_self(rel_difficulties) / square(difficulty_sd) + dot_self(rel_skills) / square(skill_sd));

  real log_ratio = finish_count * eta + dot_product(seed_finishes, rel_difficulties)
                   - dot_product(racer_finishes, rel_skills) - sum_log_seconds;
  real power = inverse ? 1 : -1;
  vector[seed_count] by_seed = csr_matrix_times_vector(seed_count, racer_count, inverse ? inverse_seconds : seconds,
                                                       finish_racer, first_finish, exp(-power * rel_skills));
  real ratio = exp(power * eta) * dot_product(exp(power * rel_difficulties), by_seed);
  if (inverse) {
    target += inverse_gamma_log_density(finish_count, log_ratio, ratio, psi);
  } else {
    target += gamma_log_density(finish_count, -log_ratio, ratio, psi);
  }

  if (models_forfeits) {
    vector[racer_count] even_odds = rel_skills + kappas;
    target += -0.5 * (dot_self(kappas) / square(kappa_sd) + dot_self(betas) / square(beta_sd));
    target += forfeits_log_mass(forfeited,
                                betas[entry_racer] .* (rel_difficulties[entry_seed] - even_odds[entry_racer]));
  }
}
