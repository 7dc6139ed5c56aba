-- The parts of Oracle's data dictionary and functions that Tideway uses, over H2's own.
CREATE SCHEMA hidden;
CREATE TABLE hidden.triggers (table_name VARCHAR, body VARCHAR);
CREATE TABLE hidden.policies (object_owner VARCHAR, object_name VARCHAR, enable VARCHAR, sel VARCHAR, upd VARCHAR, del VARCHAR);
CREATE TABLE hidden.redactions (object_owner VARCHAR, object_name VARCHAR);
CREATE TABLE hidden.privileges (privilege VARCHAR);
CREATE SCHEMA dbms_lob;
CREATE ALIAS dbms_lob.compare FOR '@class.compare';
CREATE ALIAS sys_context DETERMINISTIC FOR '@class.sysContext';
CREATE ALIAS standard_hash DETERMINISTIC FOR '@class.standardHash';
CREATE ALIAS sys_extract_utc DETERMINISTIC FOR '@class.sysExtractUtc';
CREATE ALIAS from_tz DETERMINISTIC FOR '@class.fromTz';
CREATE ALIAS parse_time DETERMINISTIC FOR '@class.toTimestamp';

CREATE VIEW v$database AS SELECT 4711 AS current_scn;
CREATE VIEW all_policies AS SELECT * FROM hidden.policies;
CREATE VIEW redaction_columns AS SELECT * FROM hidden.redactions;
CREATE VIEW session_privs AS SELECT * FROM hidden.privileges;
CREATE VIEW nls_database_parameters AS SELECT 'NLS_CHARACTERSET' AS parameter, 'AL32UTF8' AS value;
CREATE VIEW all_mviews AS SELECT table_schema AS owner, table_name AS mview_name
  FROM information_schema.tables WHERE table_type = 'MATERIALIZED VIEW';
CREATE VIEW all_triggers AS SELECT 'PUBLIC' AS table_owner, table_name, body AS trigger_body, 'ENABLED' AS status
  FROM hidden.triggers;
CREATE VIEW all_sequences AS SELECT sequence_schema AS sequence_owner, sequence_name, increment AS increment_by
  FROM information_schema.sequences;

CREATE VIEW all_tables AS SELECT table_schema AS owner, table_name, row_count_estimate AS num_rows,
    'NO' AS nested, 'N' AS secondary, 'N' AS temporary, 'NO' AS dropped, CAST(NULL AS VARCHAR) AS iot_type
  FROM information_schema.tables WHERE table_type = 'BASE TABLE';
CREATE VIEW all_objects AS SELECT owner, table_name AS object_name, 'TABLE' AS object_type,
    ORA_HASH(table_name) AS object_id, TIMESTAMP '2020-01-01 00:00:00' AS last_ddl_time
  FROM all_tables;

CREATE VIEW hidden.columns AS SELECT c.*, SUBSTR(domain_name, 2) AS declared,
    REGEXP_SUBSTR(domain_name, '[A-Z][A-Z_2 ]*') AS family,
    CAST(REGEXP_SUBSTR(domain_name, '\((\d+)', 1, 1, NULL, 1) AS INT) AS first_size,
    CAST(REGEXP_SUBSTR(domain_name, '(?:,|SECOND\()(-?\d+)', 1, 1, NULL, 1) AS INT) AS second_size,
    REGEXP_REPLACE(NVL(column_default, generation_expression), 'NEXT VALUE FOR (.*)', '\1."NEXTVAL"') AS expression
  FROM information_schema.columns c WHERE domain_name IS NOT NULL;
CREATE VIEW all_tab_cols AS SELECT table_schema AS owner, table_name, column_name,
    ordinal_position AS internal_column_id, 'YES' AS user_generated,
    CASE WHEN family IN ('DECIMAL', 'INTEGER') THEN 'NUMBER'
      WHEN family LIKE 'TIMESTAMP%' OR family LIKE 'INTERVAL%' THEN declared ELSE family END AS data_type,
    CASE WHEN family IN ('NUMBER', 'DECIMAL') THEN first_size WHEN family = 'FLOAT' THEN NVL(first_size, 126) END AS data_precision,
    CASE WHEN family LIKE 'TIMESTAMP%' THEN NVL(first_size, 6) WHEN family = 'INTEGER' THEN 0
      WHEN family IN ('NUMBER', 'DECIMAL', 'INTERVAL DAY') AND first_size > 0 THEN NVL(second_size, 0) END AS data_scale,
    CASE WHEN declared LIKE '% CHAR)' THEN LEAST(4 * first_size, CASE family WHEN 'CHAR' THEN 2000 ELSE 4000 END)
      ELSE NVL(first_size, 22) END AS data_length,
    CASE WHEN family LIKE '%CHAR%' THEN first_size ELSE 0 END AS char_length,
    CASE WHEN family LIKE 'N%CHAR%' OR declared LIKE '% CHAR)' THEN 'C' WHEN family LIKE '%CHAR%' THEN 'B' END AS char_used,
    CASE WHEN family LIKE '%CHAR%' THEN 'USING_NLS_COMP' END AS collation,
    LEFT(is_nullable, 1) AS nullable, CASE is_generated WHEN 'ALWAYS' THEN 'YES' ELSE 'NO' END AS virtual_column,
    LENGTH(expression) AS default_length, expression AS data_default, 'NO' AS default_on_null,
    CASE WHEN expression LIKE '%ISEQ$$%' THEN 'YES' ELSE 'NO' END AS identity_column
  FROM hidden.columns;
CREATE VIEW all_tab_identity_cols AS SELECT owner, table_name, column_name,
    CASE WHEN data_default LIKE '%ALWAYS%' THEN 'ALWAYS' ELSE 'BY DEFAULT' END AS generation_type
  FROM all_tab_cols WHERE identity_column = 'YES';

CREATE VIEW all_constraints AS SELECT c.constraint_schema AS owner, c.constraint_name, c.table_name, c.index_name,
    CASE c.constraint_type WHEN 'FOREIGN KEY' THEN 'R' ELSE LEFT(c.constraint_type, 1) END AS constraint_type,
    'ENABLED' AS status, 'VALIDATED' AS validated, 'NOT DEFERRABLE' AS deferrable,
    r.unique_constraint_schema AS r_owner, r.unique_constraint_name AS r_constraint_name, r.delete_rule
  FROM information_schema.table_constraints c
  LEFT JOIN information_schema.referential_constraints r
    ON r.constraint_schema = c.constraint_schema AND r.constraint_name = c.constraint_name;
CREATE VIEW all_cons_columns AS SELECT constraint_schema AS owner, constraint_name, table_name, column_name,
    ordinal_position AS position
  FROM information_schema.key_column_usage;
CREATE VIEW all_indexes AS SELECT index_schema AS owner, index_name, table_schema AS table_owner, table_name,
    'NORMAL' AS index_type, 'VALID' AS status,
    CASE index_type_name WHEN 'INDEX' THEN 'NONUNIQUE' ELSE 'UNIQUE' END AS uniqueness
  FROM information_schema.indexes WHERE NOT is_generated OR index_type_name <> 'INDEX';
CREATE VIEW all_ind_columns AS SELECT index_schema AS index_owner, index_name, column_name,
    ordinal_position AS column_position
  FROM information_schema.index_columns;
