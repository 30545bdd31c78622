select {{ days_after("date '2020-01-01'", 'decades.decade * 3650 + numbers.day') }} as date_day
from (values (0), (1), (2), (3)) as decades (decade)
{{ join_numbers(0, 3649, 'day') }}
