target_sources(stagefft PRIVATE absent.cpp)
