-- Fill a shop's tables, index them, revise them and run reports.
-- Usage: sqlite3 :memory: '.parameter set :size SIZE' '.read orders.sql'

CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE purchase (id INTEGER PRIMARY KEY, customer INTEGER, price INTEGER, detail TEXT);

WITH RECURSIVE draw (id, value) AS (
    SELECT 1, 48271 UNION ALL
    SELECT id + 1, value * 48271 % 2147483647 FROM draw WHERE id < :size * 60)
INSERT INTO customer
SELECT id, printf('%x %o', value, value % 4096), 'town ' || (value % 97) FROM draw;

WITH RECURSIVE draw (id, value) AS (
    SELECT 1, 16807 UNION ALL
    SELECT id + 1, value * 48271 % 2147483647 FROM draw WHERE id < :size * 600)
INSERT INTO purchase
SELECT id, 1 + value % (:size * 60), value % 9973,
       json_object('item', 'item ' || (value % 1009), 'sizes', json_array(value % 7, value % 11),
                   'note', printf('%.*c', value % 120, 'n'))
FROM draw;

CREATE INDEX purchase_by_customer ON purchase (customer);
CREATE INDEX purchase_by_item ON purchase (json_extract(detail, '$.item'));

UPDATE purchase SET detail = json_set(detail, '$.gift', upper(hex(price))) WHERE price % 3 = 0;
DELETE FROM purchase WHERE price % 10 = 1;

SELECT count(*) || ' purchases, takings ' || sum(price) FROM purchase;

SELECT town, count(DISTINCT json_extract(detail, '$.item')), sum(price) AS takings
FROM purchase JOIN customer ON customer.id = purchase.customer
GROUP BY town ORDER BY takings DESC, town LIMIT 3;

SELECT 'statements of ' || sum(length(statement)) || ' characters'
FROM (SELECT group_concat(replace(name, ' ', ', ') || ': ' || trim(detail, '{}'), char(10)) AS statement
      FROM customer JOIN purchase ON customer.id = purchase.customer GROUP BY customer.id);
