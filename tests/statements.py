"""The SQL of captured queries."""


def sql_of(queries):
    return [each["sql"] for each in queries]
