"""The tables behind the samples and the examples: the article's crops, the lecture's cities, and generated series."""

import math
import random
from datetime import date

from xlregress.host import Words

CROP_HEADERS = (
    Words("fed fortnightly", "液肥2週に一回"),
    Words("fed weekly", "液肥週1"),
    Words("long daylight", "日照長い"),
    Words("height", "作物高さ"),
)
CROPS = (
    (0.0, 0.0, 0.0, 51.0),
    (0.0, 0.0, 0.0, 52.0),
    (1.0, 0.0, 0.0, 50.0),
    (1.0, 0.0, 0.0, 51.0),
    (0.0, 1.0, 0.0, 51.0),
    (0.0, 1.0, 0.0, 49.0),
    (0.0, 0.0, 1.0, 60.0),
    (0.0, 0.0, 1.0, 61.0),
    (1.0, 0.0, 1.0, 61.0),
    (1.0, 0.0, 1.0, 62.0),
    (0.0, 1.0, 1.0, 60.0),
    (0.0, 1.0, 1.0, 61.0),
)

# The temperature is January's mean daily minimum, in °C. The altitude is in metres.
CITY_HEADERS = (
    Words("city", "都市"),
    Words("temperature", "気温"),
    Words("latitude", "緯度"),
    Words("longitude", "経度"),
    Words("altitude", "標高"),
)
CITIES = (
    (Words("Wakkanai", "稚内"), -8.0, 45.42, 141.68, 2.8),
    (Words("Asahikawa", "旭川"), -13.6, 43.77, 142.37, 111.9),
    (Words("Sapporo", "札幌"), -9.5, 43.05, 141.33, 17.2),
    (Words("Aomori", "青森"), -5.4, 40.82, 140.78, 3.0),
    (Words("Morioka", "盛岡"), -6.7, 39.70, 141.17, 155.2),
    (Words("Sendai", "仙台"), -3.2, 38.27, 140.90, 38.9),
    (Words("Kanazawa", "金沢"), -0.1, 36.55, 136.65, 26.1),
    (Words("Nagano", "長野"), -5.5, 36.67, 138.20, 418.2),
    (Words("Takayama", "高山"), -7.6, 36.15, 137.25, 560.2),
    (Words("Karuizawa", "軽井沢"), -10.0, 36.33, 138.55, 999.1),
    (Words("Nagoya", "名古屋"), -0.9, 35.17, 136.97, 51.1),
    (Words("Iida", "飯田"), -4.7, 35.52, 137.83, 481.8),
    (Words("Tokyo", "東京"), -0.4, 35.68, 139.77, 5.3),
    (Words("Tottori", "鳥取"), 0.5, 35.48, 134.23, 7.1),
    (Words("Kyoto", "京都"), -0.6, 35.02, 135.73, 41.4),
    (Words("Hiroshima", "広島"), 0.2, 34.37, 132.43, 29.3),
    (Words("Fukuoka", "福岡"), 1.5, 33.58, 130.38, 2.5),
    (Words("Kagoshima", "鹿児島"), 2.0, 31.57, 130.55, 4.3),
    (Words("Kochi", "高知"), 0.1, 33.55, 133.53, 1.9),
    (Words("Naha", "那覇"), 13.5, 26.23, 127.68, 34.9),
)
KOBE = (34.68, 135.18, 59.3)


def generated_prices(count: int) -> list[tuple[float, float]]:
    """Date serials and prices on working days from 4 January 2024, oldest first. The log returns are AR(1)."""
    # Python promises the same stream from random() in every version; numpy's generators and gauss() do not.
    uniform = random.Random(7).random
    days = (day for day in range(45295, 45295 + 2 * count + 7) if day % 7 > 1)
    rows, price, change = [], 1000.0, 0.0
    for _, day in zip(range(count), days, strict=False):
        rows.append((float(day), round(price, 1)))
        change = 0.0004 + 0.35 * change + 0.01 * (sum(uniform() for _ in range(12)) - 6)
        price *= math.exp(change)
    return rows


def generated_sales(count: int) -> list[tuple[float, float, float]]:
    """Date serials, sales and promotions (1 or 0) for the months from January 2020.

    Sales grow by 0.6% a month, peak in summer and in December, and are 15% higher in a promotion.
    """
    uniform = random.Random(3).random
    season = (0.84, 0.8, 0.98, 0.97, 1.0, 1.06, 1.2, 1.17, 0.98, 0.92, 0.93, 1.15)
    rows, level = [], 1000.0
    for month in range(count):
        day = (date(2020 + month // 12, month % 12 + 1, 1) - date(1899, 12, 30)).days
        level *= 1.006 + 0.03 * (uniform() - 0.5)
        promotion, noise = uniform() < 0.2, 0.05 * (uniform() + uniform() - 1)
        sales = level * season[month % 12] * (1 + 0.15 * promotion) * (1 + noise)
        rows.append((float(day), float(round(sales)), float(promotion)))
    return rows
