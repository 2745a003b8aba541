// A racer's own term is standardised around the gap between their record and what the model expects without it.
real relative_noise;
{
  vector[racer_count] expected_noise = rep_vector(log(noise), racer_count) + scaled(noise_by_skill, edge_guess);
  vector[racer_count] noise_pull = noise_information .* (noise_guess - expected_noise);
  racer_noise = pooled_jacobian(z_noise, noise_pull, noise_information, noise_spread, 1);
  // Where a few racers hold most finishes, this is far better known than `noise` itself.
  relative_noise = (noise_floor + exp(dot_product(finish_share, expected_noise + racer_noise))) / reference_sigma;

  vector[racer_count] expected_odds = rep_vector(forfeit_log_odds, racer_count)
                                      - scaled(forfeit_by_weakness, edge_guess)
                                      + scaled(forfeit_by_experience, racer_seasoning)
                                      + scaled(forfeit_by_cohort, racer_cohort)
                                      + scaled(forfeit_when_new, racer_novelty);
  vector[racer_count] forfeit_pull = forfeit_information .* (forfeit_guess - expected_odds);
  racer_forfeit = pooled_jacobian(z_forfeit, forfeit_pull, forfeit_information, forfeit_spread, 1);
}
