// Near standard normal in the posterior.
vector[shift_count] z_shift;
vector[step_count] z_step;
vector[racer_count] z_learning, z_talent, z_noise, z_forfeit;
vector[baseline_count] z_baseline;
vector[era_count] z_spread;
vector[seed_count] z_seed;
