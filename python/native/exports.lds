/* Only Python's entry point is exported, so that nothing can clash with another library. */
{
  global: PyInit__native;
  local: *;
};
