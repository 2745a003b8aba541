"""Runs migrations on the connection that `seedrank.db.schema` hands over, inside its transaction and lock."""

from alembic import context

connection = context.config.attributes["connection"]
connection.exec_driver_sql("CREATE SCHEMA IF NOT EXISTS store")
context.configure(connection=connection, version_table_schema="store")
context.run_migrations()
