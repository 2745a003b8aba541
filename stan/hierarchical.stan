// Inverse gamma finish times and logistic forfeits, with seeds pooled by version and pooled skills.
// The model block is the model. Everything before it maps near-standard-normal raw values to its parameters.
functions {
  #include functions/bend.stan
  #include functions/forfeits.stan
  #include functions/gamma_densities.stan
}
data {
  #include data/entries.stan
  int<lower=1> version_count;
  array[seed_count] int<lower=1, upper=version_count> seed_version;
  real<lower=0> tau_difficulty_sd;
  real<lower=0> tau_skill_sd;

  real<lower=0> tau_unit;
  array[3] vector[version_count] tau_difficulty_map;
  vector[3] tau_skill_map;
  vector[version_count] version_guess;
  vector[version_count] version_evidence;
  vector[version_count] version_inverse_field;
  real anchor_guess;
}
transformed data {
  #include data/derived.stan
  vector[version_count] version_seeds = zeros_vector(version_count);
  for (seed in 1 : seed_count) {
    version_seeds[seed_version[seed]] += seed_pooled[seed];
  }
}
parameters {
  real z_psi;
  real z_mu_skill;
  real z_tau_skill;
  vector[version_count] z_mu_version;
  vector[version_count] z_tau_version;
  vector[racer_count] z_skill;
  vector[seed_count] z_seed;
  vector[racer_count] z_beta;
  vector[racer_count] z_kappa;
}
transformed parameters {
  real eta; // log mean seconds of the anchor racer on the anchor seed
  real psi = exp(log_psi_centre + log_psi_spread * z_psi); // variance of a time over its squared mean
  real mu_rel_skills;
  real tau_rel_skills = sum(scale_jacobian(rep_vector(z_tau_skill, 1), tau_skill_map[1 : 1], tau_skill_map[2 : 2],
                                           tau_skill_map[3 : 3], tau_unit));
  vector[version_count] mu_rel_difficulties;
  vector[version_count] tau_rel_difficulties = scale_jacobian(z_tau_version, tau_difficulty_map[1],
                                                              tau_difficulty_map[2], tau_difficulty_map[3], tau_unit);
  vector[racer_count] rel_skills;
  vector[seed_count] rel_difficulties;
  vector[racer_count] betas = scale_jacobian(z_beta, beta_centre, beta_spread, beta_skew, 1);
  vector[racer_count] kappas;
  {
    // Each level is its approximate conditional mean, plus a raw value over the root of its precision.
    real noise = inv(inv(psi) + 1.5);
    real skill_variance = square(tau_rel_skills);
    vector[version_count] seed_variance = square(tau_rel_difficulties);

    real mean_skill_spread = sqrt(skill_variance / racer_count + noise / total_evidence);
    real mean_skill = mean_skill_spread * z_mu_skill;
    vector[racer_count] own = own_evidence .* rep_vector(inv(noise), racer_count);
    vector[racer_count] skill_precision = own + racer_pooled / skill_variance;
    vector[racer_count] skill = mean_skill + (own .* (skill_guess - mean_skill) + z_skill .* sqrt(skill_precision))
                                             ./ skill_precision;

    vector[version_count] seen = version_evidence ./ (seed_variance + noise * version_inverse_field);
    vector[version_count] version_precision = seen + inv_square(difficulty_sd);
    vector[version_count] version_level = anchor_guess
                                          + (seen .* (version_guess - anchor_guess)
                                             + z_mu_version .* sqrt(version_precision)) ./ version_precision;

    vector[version_count] pull = inv(seed_variance);
    vector[seed_count] pooling = seed_pooled .* pull[seed_version];
    vector[seed_count] seed_precision = seed_finishes / noise + pooling;
    vector[seed_count] field_total = csr_matrix_times_vector(seed_count, racer_count, ones, finish_racer,
                                                             first_finish, skill);
    vector[seed_count] level = ((seed_log_seconds + field_total) / noise + 0.5 * seed_finishes
                                + pooling .* version_level[seed_version] + z_seed .* sqrt(seed_precision))
                               ./ seed_precision;

    // Measuring from the anchors loses one direction, a shift of all skills and levels. A proper prior pins it.
    jacobian += normal_lpdf(dot_product(pin_weights, skill - skill_guess) | 0, sqrt(noise / total_evidence));
    jacobian += log(psi) + log(mean_skill_spread)
                - 0.5 * (sum(log(skill_precision)) + sum(log(version_precision)) + sum(log(seed_precision)));

    real anchor_level = level[anchor_seed];
    real anchor_skill = skill[anchor_racer];
    eta = anchor_level - anchor_skill;
    mu_rel_skills = mean_skill - anchor_skill;
    mu_rel_difficulties = version_level - anchor_level;
    rel_skills = skill - anchor_skill;
    rel_difficulties = level - anchor_level;
    kappas = thresholds_jacobian(z_kappa, betas, forfeit_information, kappa_sd, kappa_centre, kappa_log_spread,
                                 kappa_skew)
             - kappa_pull .* (skill - kappa_origin + (eta - eta_guess));
  }
}
model {
  eta ~ normal(eta_mean, eta_sd);
  psi ~ normal(0, psi_sd);
  mu_rel_skills ~ normal(0, skill_sd);
  tau_rel_skills ~ normal(0, tau_skill_sd);
  target += -0.5 * (dot_self(mu_rel_difficulties) / square(difficulty_sd)
                    + dot_self(tau_rel_difficulties) / square(tau_difficulty_sd)
                    + dot_self(kappas) / square(kappa_sd) + dot_self(betas) / square(beta_sd));

  target += -0.5 * dot_self(racer_pooled .* (rel_skills - mu_rel_skills)) / square(tau_rel_skills)
            - (racer_count - 1) * log(tau_rel_skills);
  target += -0.5 * dot_self(seed_pooled .* (rel_difficulties - mu_rel_difficulties[seed_version])
                            ./ tau_rel_difficulties[seed_version])
            - dot_product(version_seeds, log(tau_rel_difficulties));

  real log_ratio = finish_count * eta + dot_product(seed_finishes, rel_difficulties)
                   - dot_product(racer_finishes, rel_skills) - sum_log_seconds;
  real ratio = exp(eta) * dot_product(exp(rel_difficulties),
                                      csr_matrix_times_vector(seed_count, racer_count, inverse_seconds, finish_racer,
                                                              first_finish, exp(-rel_skills)));
  target += inverse_gamma_log_density(finish_count, log_ratio, ratio, psi);

  vector[racer_count] even_odds = rel_skills + kappas;
  target += forfeits_log_mass(forfeited, betas[entry_racer] .* (rel_difficulties[entry_seed] - even_odds[entry_racer]));
}
