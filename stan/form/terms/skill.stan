// skill = talent + learning_rate * experience + walk + talent_by_cohort * cohort
vector[period_count] period_skill = talent[period_racer] + learning_rate[period_racer] .* experience
                                    + csr_matrix_times_vector(period_count, step_count, walk_value, walk_column,
                                                              walk_start, walk_step)
                                    + scaled(talent_by_cohort, cohort);
real field_skill = dot_product(entry_share, period_skill);
