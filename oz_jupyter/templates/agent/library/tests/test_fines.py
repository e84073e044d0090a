from datetime import date
from unittest import TestCase

from lending.fines import fine

BORROWED = date(2030, 3, 1)


class FineTest(TestCase):
    def test_an_early_return_is_free(self):
        self.assertEqual(fine(BORROWED, date(2030, 3, 5)), 0)

    def test_each_late_day_costs_the_same(self):
        self.assertEqual(fine(BORROWED, date(2030, 3, 18)), 75)

    def test_a_fine_stops_growing(self):
        self.assertEqual(fine(BORROWED, date(2030, 9, 1)), 500)
