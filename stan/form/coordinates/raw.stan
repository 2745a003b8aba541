// Near standard normal in the posterior.
vector[shift_count] z_shift;
vector[step_count] z_step;
vector[racer_count] z_drift, z_learning, z_talent, z_noise, z_forfeit, z_concede;
vector[offset_count] z_offset;
vector[baseline_count] z_baseline;
vector[mode_count] z_mode, z_mode_noise, z_mode_forfeit;
vector[era_count + mode_count] z_spread;
vector[seed_count] z_seed;
