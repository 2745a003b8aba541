"""Is a sequence as random as claimed?"""
