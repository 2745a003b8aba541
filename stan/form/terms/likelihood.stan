// A prime marks a value that is centred over entries.

// edge = skill - field_skill
vector[period_count] edge = period_skill - field_skill;

// sigma = (floor + noise * exp(racer_noise + noise_by_skill * edge)) * exp(mode_noise')
vector[racer_count] log_noise = log(noise) + racer_noise;
vector[period_count] inverse_sigma = inv(noise_floor + exp(log_noise[period_racer] + noise_by_skill * edge));

// log time = seed_difficulty - skill - mode_offset + sigma * z, where z is SkewLogistic(noise_skew)
#include form/terms/cells.stan
vector[cell_count] cell_inverse_sigma;
if (mode_count) {
  vector[mode_count] inverse_factor = exp(-centred(mode_noise, mode_share));
  cell_inverse_sigma = inverse_sigma[cell_period] .* inverse_factor[cell_mode];
} else {
  cell_inverse_sigma = inverse_sigma;
}
vector[entry_count] z = (log_seconds - seed_difficulty[entry_seed] + cell_skill[entry_cell])
                        .* cell_inverse_sigma[entry_cell];

// logit q = quit_log_odds + racer_forfeit - forfeit_by_weakness * edge + forfeit_by_seed * hardness + mode_forfeit'
//           + covariates' * forfeit_by
vector[racer_count] habit = quit_log_odds(forfeit_log_odds, concede_log_odds) + racer_forfeit;
vector[period_count] of_racer = habit[period_racer] - forfeit_by_weakness * edge;
vector[seed_count] of_seed = forfeit_by_seed * hardness;
if (mode_count) {
  vector[mode_count] of_mode = centred(mode_forfeit, mode_entry_share);
  of_seed += of_mode[seed_mode];
}
vector[entry_count] quit_odds = exp(of_racer[entry_period] + of_seed[entry_seed] + covariates * forfeit_by);

// logit c = logit q + concede_log_odds - log B + racer_concede + concede_in_duel * duel'
vector[kind_count] odds_ratio = exp(concede_log_odds - log(beaten_share) + racer_concede[kind_racer]
                                    + scaled(concede_in_duel, kind_duel));
vector[entry_count] concede_odds = quit_odds .* odds_ratio[entry_kind];

// A racer stays with chance 1 - q, and if beaten, plays out with chance 1 - c.
vector[entry_count] stays = inv(1 + quit_odds);
vector[entry_count] plays_out = inv(1 + concede_odds);

// Finishes in t: f(t). The modes' factors on sigma are centred, so their logs add up to nothing.
vector[timed_count] finish_z = z[timed];
target += skew_logistic_log_density(finish_z, noise_skew) + dot_product(period_finishes, log(inverse_sigma));

// Wins in t: (1 - q) f(t)
target += sum(log(stays[wins]));

// Finishes behind in t: (1 - q) (1 - c) f(t)
target += sum(log(stays[behind] .* plays_out[behind]));

// Forfeits at t, before anyone has finished: q (1 - F(t))
target += sum(log(chance(quit_odds[early]) .* skew_logistic_survival(z[early], noise_skew)));

// Forfeits at t, after w: (1 - q) c (1 - F(t))
target += sum(log(stays[late] .* chance(concede_odds[late]) .* skew_logistic_survival(z[late], noise_skew)));

// Forfeits at an unknown time: q + (1 - q) c (1 - F(w))
target += sum(log(chance(quit_odds[unknown])
                  + stays[unknown] .* chance(concede_odds[unknown]) .* skew_logistic_survival(z[unknown], noise_skew)));

// Is disqualified, or forfeits at an unknown time where nobody finished: q
target += sum(log(chance(quit_odds[other])));
