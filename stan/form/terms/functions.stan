/** The chances that have these odds. The compiler would work out an argument again each time that it is named. */
vector chance(vector odds) {
  return inv(1 + inv(odds));
}

/** The values less their weighted mean. The shares add up to one. */
vector centred(vector values, data vector shares) {
  return values - dot_product(shares, values);
}

/** Data tell the odds of a forfeit far better than the odds that it is a concession, so those two are the parameters. */
real quit_log_odds(real forfeit_log_odds, real concede_log_odds) {
  return forfeit_log_odds - log1p_exp(concede_log_odds);
}
