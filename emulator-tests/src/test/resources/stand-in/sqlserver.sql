-- The parts of SQL Server's catalog views and functions that Tideway uses, over H2's own.
CREATE SCHEMA dbo;
CREATE SCHEMA sys;
CREATE ALIAS utf16 DETERMINISTIC FOR '@class.utf16';
CREATE ALIAS hashbytes DETERMINISTIC FOR '@class.hashBytes';
CREATE ALIAS to_hex DETERMINISTIC FOR '@class.toHex';
CREATE ALIAS as_xml DETERMINISTIC FOR '@class.asXml';
CREATE ALIAS offset_minutes DETERMINISTIC FOR '@class.offsetMinutes';
CREATE ALIAS quotename DETERMINISTIC FOR '@class.quoteName';
CREATE ALIAS db_name FOR '@class.answer';
CREATE ALIAS type_name DETERMINISTIC FOR '@class.typeName';
CREATE ALIAS object_definition FOR '@class.answer';
CREATE ALIAS has_perms_by_name FOR '@class.answer';
CREATE ALIAS collationproperty FOR '@class.answer';
CREATE ALIAS databasepropertyex FOR '@class.answer';
CREATE ALIAS id_of DETERMINISTIC FOR '@class.idOf';

CREATE TABLE sys.security_policies (object_id INT, schema_id INT, name VARCHAR, is_enabled INT);
CREATE TABLE sys.security_predicates (object_id INT, target_object_id INT, predicate_type INT);
CREATE VIEW sys.dm_db_log_stats AS SELECT '00000025:00000418:0001' AS log_end_lsn;
CREATE VIEW sys.triggers AS SELECT 0 AS object_id, 0 AS parent_id, 0 AS is_disabled;
CREATE VIEW sys.schemas AS SELECT id_of(schema_name) AS schema_id, schema_name AS name FROM INFORMATION_SCHEMA.schemata;
CREATE VIEW sys.sequences AS SELECT id_of(sequence_schema) AS schema_id, sequence_name AS name, increment
  FROM INFORMATION_SCHEMA.sequences;

-- Two views are kept as tables, refilled after DDL, as H2 would compute them anew for each joined row.
CREATE VIEW sys.declared_now AS SELECT c.*, id_of(table_schema || table_name) AS object_id,
    REPLACE(LOWER(REGEXP_SUBSTR(domain_name, '\w+')), 'rowversion', 'timestamp') AS family,
    CAST(REPLACE(REGEXP_SUBSTR(domain_name, '\((\w+)', 1, 1, NULL, 1), 'MAX', '-1') AS INT) AS size
  FROM INFORMATION_SCHEMA.columns c WHERE domain_name IS NOT NULL AND table_schema <> 'sys';
CREATE TABLE sys.declared AS SELECT * FROM sys.declared_now;
CREATE VIEW sys.tables AS SELECT object_id, id_of(table_schema) AS schema_id, table_name AS name,
    0 AS is_ms_shipped, 0 AS temporal_type, 0 AS is_memory_optimized,
    DATEADD(SECOND, COUNT(*), TIMESTAMP '2020-01-01 00:00:00') AS modify_date
  FROM sys.declared GROUP BY object_id, table_schema, table_name;
CREATE VIEW sys.partitions AS SELECT id_of(table_schema || table_name) AS object_id, 1 AS index_id, row_count_estimate AS "rows"
  FROM INFORMATION_SCHEMA.tables;
-- sysname stands for an alias type that the user may not see.
CREATE VIEW sys.types AS SELECT DISTINCT id_of(family) AS user_type_id, family AS name, 0 AS is_user_defined
  FROM sys.declared WHERE family <> 'sysname';
CREATE VIEW sys.columns AS SELECT object_id, ordinal_position AS column_id, column_name AS name,
    id_of(family) AS user_type_id, CASE family WHEN 'timestamp' THEN 189 WHEN 'sysname' THEN 231 ELSE 0 END AS system_type_id,
    CASE WHEN family LIKE 'n%char' AND size > 0 THEN 2 * size WHEN family = 'sysname' THEN 256
      ELSE COALESCE(size, 8) END AS max_length,
    numeric_precision AS precision, COALESCE(numeric_scale, size, 7) AS scale,
    CASE WHEN family LIKE '%char' OR family LIKE '%text' OR family = 'sysname'
      THEN 'SQL_Latin1_General_CP1_CI_AS' END AS collation_name,
    1 AS is_ansi_padded, CAST(is_nullable = 'YES' AS INT) AS is_nullable, CAST(is_identity = 'YES' AS INT) AS is_identity,
    CAST(is_generated = 'ALWAYS' AS INT) AS is_computed, 0 AS generated_always_type, 0 AS is_masked,
    CAST(NULL AS INT) AS encryption_type, id_of(column_default) AS default_object_id
  FROM sys.declared;
CREATE VIEW sys.default_constraints AS SELECT DISTINCT id_of(column_default) AS object_id,
    '(' || REGEXP_REPLACE(column_default, '"([^"]+)"', '[$1]') || ')' AS definition
  FROM sys.declared WHERE column_default IS NOT NULL;

CREATE VIEW sys.indexes AS SELECT id_of(table_schema || table_name) AS object_id, id_of(index_name) AS index_id, index_name AS name,
    CAST(index_type_name = 'PRIMARY KEY' AS INT) AS is_primary_key, CAST(index_type_name <> 'INDEX' AS INT) AS is_unique,
    0 AS has_filter, 0 AS is_disabled, 0 AS is_hypothetical, 0 AS ignore_dup_key
  FROM INFORMATION_SCHEMA.indexes WHERE NOT is_generated OR index_type_name <> 'INDEX';
CREATE VIEW sys.index_columns AS SELECT c.object_id, id_of(k.index_name) AS index_id, c.ordinal_position AS column_id,
    k.ordinal_position AS key_ordinal
  FROM INFORMATION_SCHEMA.index_columns k
  JOIN sys.declared c ON c.table_schema = k.table_schema AND c.table_name = k.table_name AND c.column_name = k.column_name;
CREATE VIEW sys.key_columns AS SELECT k.constraint_name, k.ordinal_position AS place, c.object_id, c.ordinal_position AS column_id
  FROM INFORMATION_SCHEMA.key_column_usage k
  JOIN sys.declared c ON c.table_schema = k.table_schema AND c.table_name = k.table_name AND c.column_name = k.column_name;
CREATE VIEW sys.foreign_key_columns_now AS SELECT id_of(r.constraint_name) AS constraint_object_id, c.place AS constraint_column_id,
    c.object_id AS parent_object_id, c.column_id AS parent_column_id,
    p.object_id AS referenced_object_id, p.column_id AS referenced_column_id, r.constraint_name, r.delete_rule, r.update_rule
  FROM INFORMATION_SCHEMA.referential_constraints r
  JOIN sys.key_columns c ON c.constraint_name = r.constraint_name
  JOIN sys.key_columns p ON p.constraint_name = r.unique_constraint_name AND p.place = c.place;
CREATE TABLE sys.foreign_key_columns AS SELECT * FROM sys.foreign_key_columns_now;
CREATE VIEW sys.foreign_keys AS SELECT constraint_object_id AS object_id, constraint_name AS name, parent_object_id,
    referenced_object_id, REPLACE(delete_rule, ' ', '_') AS delete_referential_action_desc,
    REPLACE(update_rule, ' ', '_') AS update_referential_action_desc, 0 AS is_disabled
  FROM sys.foreign_key_columns WHERE constraint_column_id = 1;
