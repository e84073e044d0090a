from shop.shipping import shipping

TAX_PERCENT = 20


def total(prices, discount_percent=0):
    """Return what the customer pays, in cents."""
    goods = sum(prices) - discount_percent
    return goods + goods * TAX_PERCENT // 100 + shipping(goods)
