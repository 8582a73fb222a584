version: v2
lint:
  use: [STANDARD]
  except:
    # Where an enum has a default, such as SPACE_WORLD, that is its zero. Presence tells it from no value.
    - ENUM_ZERO_VALUE_SUFFIX
breaking:
  # The strictest set. Names matter as well as numbers: they are the keys and values of YAML and JSON files.
  use: [FILE]
  except:
    # Release 1.0 had none, so Go's generator needed a flag for each file. Such flags still override it.
    - FILE_SAME_GO_PACKAGE
  ignore_only:
    # A world's image is no longer a message. Nodes of different releases find that out from the offer, which is kept.
    MESSAGE_NO_DELETE: [overanim/image/v1/image.proto]
    ENUM_NO_DELETE: [overanim/image/v1/image.proto]
