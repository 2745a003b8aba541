// Each block is standardised given the blocks before it, with those after it integrated out:
//   racer_drift, then walk_step, then mode_offset, then learning_rate, then talent, all given `shared`.
// `shared` holds the trends and the shifts: directions in which many racers move together while seeds take up the
// difference. A shift is an auxiliary variable. It has a normal density given the skills, which integrates to one.
{
  vector[shift_count + 2] shared = scaled(learning, along_learning) + scaled(talent_by_cohort, along_cohort)
                                   + along_shift * z_shift;
  vector[rows(effect_pull)] pull = effect_pull + effect_response * shared;

  vector[step_count] step_pull = pull[1 : step_count];
  vector[racer_count] factor_pull = drift_pull - scaled(log(drift), drift_information);
  vector[racer_count] bent = bend_jacobian(z_drift, drift_bend);
  racer_drift = pooled_jacobian(bent, factor_pull, drift_information, racer_drift_sd, 1);
  vector[racer_count] step_pooling = square(relative_noise / drift) * exp(-2 * racer_drift);
  vector[step_count] step_precision = step_information + step_pooling[step_racer];
  vector[step_count] rotated = conditional_jacobian(z_step, step_pull, step_precision, relative_noise);
  walk_step = csr_matrix_times_vector(step_count, step_count, rotation_value, rotation_column, rotation_start, rotated);

  int before_rates = step_count + offset_count;
  vector[racer_count] learning_pull = pull[before_rates + 1 : before_rates + racer_count]
                                      - csr_matrix_times_vector(racer_count, step_count, learning_by_step, steps,
                                                                racer_steps, walk_step);
  vector[racer_count] talent_pull = pull[before_rates + racer_count + 1 : rows(effect_pull)]
                                    - csr_matrix_times_vector(racer_count, step_count, talent_by_step, steps,
                                                              racer_steps, walk_step);
  vector[shift_count] gap = shift_by_shared * shared - shift_by_step * walk_step - shift_centre;
  if (mode_count) {
    vector[offset_count] offset_pull = pull[step_count + 1 : before_rates]
                                       - csr_matrix_times_vector(offset_count, step_count, offset_by_step_value,
                                                                 offset_by_step_column, offset_by_step_start, walk_step);
    vector[offset_count] turned = pooled_jacobian(z_offset, offset_pull, offset_information, offset_spread[1],
                                                  relative_noise);
    mode_offset = csr_matrix_times_vector(offset_count, offset_count, offset_rotation_value, offset_rotation_column,
                                          offset_rotation_start, turned);
    learning_pull = learning_pull - csr_matrix_times_vector(racer_count, offset_count, learning_by_offset, offsets,
                                                            racer_offsets, mode_offset);
    talent_pull = talent_pull - csr_matrix_times_vector(racer_count, offset_count, talent_by_offset, offsets,
                                                        racer_offsets, mode_offset);
    gap = gap - shift_by_offset * mode_offset;
  }

  // Less noise tells more about a rate only as far as the racer's own times compare with each other.
  vector[racer_count] gain = 1 + scaled(inv_square(relative_noise) - 1, learning_within);
  vector[racer_count] rate_pull = gain .* learning_pull;
  vector[racer_count] precision = gain .* learning_information + inv_square(learning_spread);
  vector[racer_count] own_rate = conditional_jacobian(z_learning, rate_pull, precision, 1);
  learning_rate = learning + own_rate;

  vector[racer_count] pull_left = talent_pull - talent_by_learning .* own_rate;
  talent = pooled_jacobian(z_talent, pull_left, talent_information, talent_spread, relative_noise);
  jacobian += -0.5 * dot_self(gap - shift_by_learning * own_rate - shift_by_talent * talent);
}
