from datetime import date

from lending.fines import fine

assert fine(date(2031, 1, 1), date(2031, 1, 15)) == 0
assert fine(date(2031, 1, 1), date(2031, 1, 2)) == 0
assert fine(date(2031, 1, 1), date(2031, 1, 16)) == 25
assert fine(date(2031, 1, 1), date(2032, 1, 1)) == 500
