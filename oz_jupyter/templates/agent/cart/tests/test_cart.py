from unittest import TestCase

from shop.cart import total


class CartTest(TestCase):
    def test_tax_and_shipping_are_added(self):
        self.assertEqual(total([600, 400]), 1600)

    def test_a_discount_is_a_percentage(self):
        self.assertEqual(total([1000], discount_percent=10), 1480)

    def test_an_order_of_fifty_ships_free(self):
        self.assertEqual(total([5000]), 6000)
