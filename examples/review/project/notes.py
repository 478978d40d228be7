import sqlite3


def connect():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE notes (owner TEXT, title TEXT)")
    return database


def add(database, owner, title):
    database.execute("INSERT INTO notes VALUES (?, ?)", (owner, title))
