// cell_skill = skill + mode_offset
vector[cell_count] cell_skill;
if (mode_count) {
  cell_skill = period_skill[cell_period] + mode_offset[cell_offset];
} else {
  cell_skill = period_skill;
}
