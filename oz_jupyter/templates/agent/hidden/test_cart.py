from shop.cart import total

assert total([2000], discount_percent=25) == 2200
assert total([2500, 2500]) == 6000
assert total([5000], discount_percent=50) == 3400
