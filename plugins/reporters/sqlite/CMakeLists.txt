kernelab_reporter(sqlite deps::sqlite)
kernelab_embed(reporter_sqlite ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql)
