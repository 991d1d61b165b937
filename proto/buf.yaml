version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # SubmitStream is SubmitBatches on a stream, and shares its messages.
    - RPC_REQUEST_RESPONSE_UNIQUE
  ignore:
    - grpc
  ignore_only:
    COMMENT_FIELD:
      - tenure/stored
    COMMENT_ONEOF:
      - tenure/stored
breaking:
  use:
    - FILE
