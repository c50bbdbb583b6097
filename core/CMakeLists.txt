kernelab_add_subfolders(.)
