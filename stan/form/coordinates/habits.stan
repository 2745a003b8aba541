// A racer's own term is standardised around the gap between their record and what the model expects without it.
real relative_noise;
{
  vector[racer_count] expected_noise = log(noise) + scaled(noise_by_skill, racer_edge);
  vector[racer_count] noise_pull = noise_information .* (noise_guess - expected_noise);
  racer_noise = pooled_jacobian(z_noise, noise_pull, noise_information, noise_spread, 1);
  // Where a few racers hold most finishes, this is far better known than `noise` itself.
  relative_noise = (noise_floor + exp(dot_product(finish_share, expected_noise + racer_noise))) / reference_sigma;

  vector[racer_count] expected_odds = covariate_means * forfeit_by + quit_log_odds(forfeit_log_odds, concede_log_odds)
                                      + scaled(forfeit_by_weakness, weakness_means)
                                      + scaled(forfeit_by_seed, hardness_means);
  vector[racer_count] expected_readiness = scaled(concede_in_duel, duel_means) + (concede_log_odds - log(beaten_share));
  // racer_concede comes first, with racer_forfeit integrated out. Both add to the odds of conceding.
  vector[racer_count] quit_pull = forfeit_pull - forfeit_information .* expected_odds
                                  - forfeit_by_concede .* expected_readiness;
  vector[racer_count] quit_precision = forfeit_information + rep_vector(inv_square(forfeit_spread), racer_count);
  vector[racer_count] traded = forfeit_by_concede ./ quit_precision;
  vector[racer_count] pull = concede_pull - concede_information .* expected_readiness
                             - forfeit_by_concede .* expected_odds - traded .* quit_pull;
  vector[racer_count] precision = concede_information + rep_vector(inv_square(concede_spread), racer_count)
                                  - traded .* forfeit_by_concede;
  racer_concede = conditional_jacobian(z_concede, pull, precision, 1);
  vector[racer_count] pull_left = quit_pull - forfeit_by_concede .* racer_concede;
  racer_forfeit = conditional_jacobian(z_forfeit, pull_left, quit_precision, 1);
}
