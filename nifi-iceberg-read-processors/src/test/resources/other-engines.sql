-- One case a line, for OtherEnginesTest. A line without SELECT is an expression, and is selected from t.
--   no mark   runs, and gives the rows of each of PostgreSQL and DuckDB that runs it
--   ~         those two differ, and the manual has chosen: runs, and gives the rows of one
--   ! words   is refused, with these words in the message
SELECT t.id FROM t ANTI JOIN u ON t.id = u.id
SELECT id FROM t SEMI JOIN u USING (id)
! ROW_NUMBER: SELECT * FROM t POSITIONAL JOIN u ON TRUE
n ISNULL
n NOTNULL
SELECT anti.id AS semi, n AS isnull FROM t AS anti
SELECT 1_000 + 1_000.5
! not a number: 0x1F
! not a number: 10L
! not a number: 1.5D
! // is a comment: SELECT 7 // 2
! INTERVAL '30' days: d + 30 days
! ^: 2 ^ 3
! unexpected: n DIV 2
! continued: 'a' 'b'
! Expecting alias: r'a'
! Expecting alias: text 'a'
SELECT id FROM t EXCEPT SELECT id FROM u
~ 7 / 2
-7 % 3
- 2 * 3 + 1
NOT n = 5
n = 5 IS NULL
! Cannot apply: 'a' || 1 + 2
! Cannot apply: 1 + 2 || '3'
! Cannot apply: 'a' || 2 * 3
s || n || 'x'
n BETWEEN 1 AND 5 AND id > 0
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3
! DECIMAL(18, 2): CAST(amt AS NUMERIC)
! DECIMAL(18, 2): CAST(amt AS DECIMAL)
! DECIMAL(18, 2): TRY_CAST(amt AS DEC)
! DECIMAL(18, 2): CAST(ARRAY[amt] AS DECIMAL ARRAY)
! REAL or DOUBLE: CAST(amt AS FLOAT)
CAST(amt AS DECIMAL(10))
CAST(amt AS NUMERIC(10, 1))
CAST(amt AS DOUBLE PRECISION)
CAST(amt AS INTEGER)
CAST(amt AS VARCHAR)
CAST(d AS VARCHAR)
CAST(ts AS VARCHAR)
CAST(ts AS DATE)
CAST(' 12 ' AS INTEGER)
CAST('true' AS BOOLEAN)
CAST(n > 1 AS INTEGER)
~ CAST(s AS VARCHAR(2))
! counted from 1: ARRAY[1, 2][0]
! counted from 1: ARRAY[1, 2][-1]
! counted from 1: ELEMENT_AT(ARRAY[1, 2], 0)
(ARRAY[1, 2])[id]
! start at 1: SUBSTR(s, 0, 3)
! start at 1: SUBSTRING(s FROM 0 FOR 3)
SUBSTR(s, 2, 3)
SUBSTR(s, id - 1, 3)
~ SUBSTR(s, -2)
! counted from 1: SPLIT_PART(s, '_', 0)
SPLIT_PART(s, '_', -1)
! ESCAPE: s LIKE 'a\_%'
! ESCAPE: s NOT ILIKE '%' || 'a\_%'
s LIKE 'a\_%' ESCAPE '\'
s ILIKE 'A_%'
! $1 for a group: REGEXP_REPLACE(s, '(a)', '\1\1')
! $1 for a group: REGEXP_REPLACE(s, '(a)', '\\1')
! doubled backslash: s RLIKE '\\d'
! doubled backslash: REGEXP_LIKE(s, 'a\\.b')
! POSIX: REGEXP_LIKE(s, '[[:digit:]]')
! REGEXP_EXTRACT: REGEXP_SUBSTR(s, '(a)', 1)
! REGEXP_REPLACE: REGEXP_REPLACE(s, 'a', 'b', 'g')
REGEXP_LIKE(s, '\d')
REGEXP_COUNT(s, '[a-c]')
! REGEXP_SPLIT: SPLIT(s, '\\|')
! REGEXP_SPLIT: SPLIT(s, '[,;]')
! CHR(10): REPLACE(s, '\n', ' ')
REPLACE(s, E'\n', ' ')
LENGTH('a\b')
! would not sort: SELECT id FROM t ORDER BY 'id' DESC
! would not sort: SELECT id FROM t UNION SELECT id FROM u ORDER BY id, 'id'
SELECT id FROM t ORDER BY 1 DESC LIMIT 1
~ SELECT n FROM t ORDER BY n DESC LIMIT 1
SELECT SUM(n) AS n FROM t HAVING SUM(n) > 1
SELECT id % 2 AS id FROM t GROUP BY id
SELECT -id AS id FROM t GROUP BY id HAVING id > 1
SELECT -id AS id FROM t WHERE id > 1
SELECT -id AS id FROM t ORDER BY id LIMIT 1
SELECT -id AS id, id + 1 AS next FROM t
SELECT -id AS id, ROW_NUMBER() OVER (ORDER BY id) AS place FROM t
SELECT -id AS id FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY id) = 1
SELECT * FROM t JOIN u USING (id)
SELECT COUNT(n), COUNT(DISTINCT n), AVG(n), STDDEV(n), VARIANCE(n) FROM t
SELECT LAST_VALUE(n) OVER (ORDER BY id), LAG(n, 1, 0) OVER (ORDER BY id), NTILE(2) OVER (ORDER BY id) FROM t
SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY n), PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY n) FROM t
SELECT STRING_AGG(s, '-' ORDER BY id DESC) FROM t
! separator: SELECT LISTAGG(s) FROM t
! out of range: SELECT SUM(1e308 + id) FROM t
! MAP[key, value: MAP(ARRAY['a'], ARRAY[1])
TO_CHAR(ts, 'yyyy-mm-dd')
TO_CHAR(d, 'yyyymmdd')
TO_CHAR(ts, 'yyyy-mm-dd hh24:mi:ss')
TO_CHAR(ts, 'YYYY-MM-DD"T"HH24:MI:SS.MS')
TO_CHAR(ts, 'yyyy-MM-dd')
TO_CHAR(d, 'Dy')
TO_CHAR(d, 'DY dy Day|DAY|FMDay')
TO_CHAR(d, 'Month|MON|mon|FMMonth FMDD, YY')
TO_CHAR(ts, 'HH12:MI am PM')
TO_CHAR(d, 'Q DDD')
! PostgreSQL and another in Spark: TO_CHAR(ts, 'HH')
! PostgreSQL and another in Spark: TO_CHAR(ts, 'mm')
! PostgreSQL and another in Spark: TO_CHAR(ts, 'd')
! neither: TO_CHAR(d, 'D')
! neither: TO_CHAR(d, 'IYYY-IW')
! neither: TO_CHAR(ts, 'YYYY-MM-DD HH:MM:SS')
TO_DATE('31/01/2026', 'dd/mm/yyyy')
TO_DATE('31-JAN-99', 'DD-MON-YY')
! PostgreSQL and another in Spark: TO_DATE('31/01/99', 'dd/MM/yy')
STRFTIME(ts, '%Y-%m-%d %H:%M:%S.%f')
STRPTIME('99-01-31', '%y-%m-%d')
! Europe/Berlin: TIMEZONE('UTC+2', ts)
TIMEZONE('Asia/Tokyo', ts)
d + 1
d - DATE '2026-01-01'
ts + INTERVAL '1' MONTH
ts - INTERVAL '90 minutes'
DATE_TRUNC('week', ts)
EXTRACT(DOW FROM d) + EXTRACT(DOY FROM d) + EXTRACT(WEEK FROM d) + EXTRACT(CENTURY FROM d)
~ EXTRACT(SECOND FROM ts)
~ EXTRACT(MILLISECOND FROM ts)
EXTRACT(EPOCH FROM ts)
DATE_PART('quarter', d)
! unit: DATE_PART('m', d)
LAST_DAY(d)
DAYNAME(d)
MAKE_DATE(2024, 2, 29)
ROUND(amt, 1) + ROUND(-2.5) + TRUNC(amt) + CEIL(amt) + SIGN(-amt)
ROUND(1250, -2)
LOG(2, 8) + LN(1) + POWER(2, -1)
! LOG: LOG(100)
MOD(-7, 3)
GREATEST(n, 2)
CONCAT(s, n)
CONCAT_WS('-', s, n)
NULLIF(n, 5)
n IN (1, NULL)
n NOT IN (1, NULL)
LEFT(s, -1) || RIGHT(s, 2)
LPAD(s, 8, 'xy') || RPAD(s, 2, 'x')
TRIM(BOTH 'ac' FROM s) || LTRIM(s, 'ab') || RTRIM(s, '1c')
INITCAP('hello wORLD-x_y 1st')
POSITION('b' IN s) + STRPOS(s, '')
REPLACE(s, '', 'x') || TRANSLATE(s, 'abc', 'x') || REVERSE(s) || REPEAT(s, -1)
OVERLAY(s PLACING 'XY' FROM 2)
ASCII(s) + LENGTH(CHR(233)) + OCTET_LENGTH(CHR(233))
MD5(s)
! HEX: HEX(255)
! HEX: TO_HEX(n)
ARRAY_TO_STRING(ARRAY['a', NULL, 'b'], ',')
CARDINALITY(ARRAY[1, NULL])
'a' < 'B'
'a ' = 'a'
'10' > 9
-- Operators and literals of other engines.
n::text || 'x', -n::bigint, '2026-01-31'::date - d, amt::decimal(5, 1), ts::date::varchar, (ARRAY[1, 2])[2]::int8
'2026-01-31 10:00:00+02'::timestamp with time zone, n::float8 / 2, n::int4
! DECIMAL(18, 2): amt::numeric
n == 5
[10, 20, 30][id]
id = ANY(ARRAY[1, n]), 5 = ANY(ARRAY[1, n]), 5 <> ALL(ARRAY[1, n]), n = ANY(ARRAY[5])
SELECT 'a' = ANY(l), 'q' = ANY(l), 'q' <> ALL(l) FROM (SELECT ARRAY['a', s] AS l FROM t) x
ts AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo', ts AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Berlin' + INTERVAL '1' HOUR
'{"a": {"b": [5, "x"]}}' -> 'a' -> 'b' ->> 1, UPPER('{"a b": "c"}' ->> 'a b'), '{"a": 1}' ->> '$.a', ('{"a": 1}' ->> 'a')::int + n
! Write ->>: '{"a": 1}' -> 'a'
s ~ '^a.b$', s !~ '^a.*$', s ~ '.*x.*'
s ~* 'XB', s !~* '^A_'
~ s ~ '^a'
! REGEXP_LIKE: s ~ 'x'
-- Clauses of other engines.
SELECT n IS NULL AS unknown_n, 7, COUNT(*) + 1, sum(amt) FILTER (WHERE id > 1) FROM t GROUP BY ALL
SELECT MAX(id) FROM t GROUP BY ALL
SELECT id % 2, MIN(n), RANK() OVER (ORDER BY MIN(n)) FROM t GROUP BY ALL HAVING COUNT(*) > 0 ORDER BY ALL
SELECT id % 2, t.* FROM t ORDER BY ALL DESC LIMIT 1
SELECT n FROM t UNION SELECT k FROM u ORDER BY ALL LIMIT 2
SELECT * EXCLUDE (amt, ts) FROM t
SELECT t.* EXCLUDE (ID), u.k FROM t JOIN u ON t.id = u.id
SELECT * REPLACE (n + 1 AS n) FROM t
SELECT DISTINCT ON (id % 2) id, s FROM t ORDER BY id % 2, n
SELECT DISTINCT ON (odd) id % 2 AS odd, -id AS n FROM t ORDER BY 1, n
SELECT DISTINCT ON (id) 1 FROM t
SELECT id + 1 AS a, a * 2 AS b, b + a FROM t
SELECT id + 1 AS n, n * 2 FROM t
SELECT SUM(n) AS total, total + 1 FROM t
SELECT * FROM t a SEMI JOIN t b ON a.id = b.n JOIN u ON u.id = a.id WHERE k = 7
SELECT id FROM t a ANTI JOIN u USING (id) WHERE id > 2 OR n IS NULL
! subquery: SELECT 1 FROM t SEMI JOIN u USING (id) RIGHT JOIN u v ON TRUE
-- Functions of other engines.
SELECT COUNT_IF(n > 1), MEDIAN(id * id), MEAN(n), QUANTILE_CONT(id, 0.25), QUANTILE_DISC(id, 0.5) FROM t
SELECT CORR(id, amt), CORR(id * id, id), CORR(n, amt + NULL) FROM t
STRLEN(s || 'é'), LEVENSHTEIN(s, 'abc'), LIST_CONTAINS([1, 2], id)
SELECT COUNT(DISTINCT UUID()), MIN(LENGTH(CAST(UUID() AS VARCHAR))) FROM t
! Did you mean SPLIT_PART: SPLITPART(s, '_', 1)
