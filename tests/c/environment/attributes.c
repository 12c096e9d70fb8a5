#include "harness.h"

/* The values that the delete callback has seen, and what both callbacks return. */
static intptr_t deleted[8];
static int deletions, callback_code;

static int copy_plus_one(MPI_Comm old, int key, void *extra, void *in, void *out, int *flag) {
  (void)old, (void)key;
  *(void **)out = (char *)in + 1;
  *flag = extra != NULL;
  return callback_code;
}

static int note_deletion(MPI_Comm owner, int key, void *value, void *extra) {
  (void)owner, (void)key, (void)extra;
  if (callback_code == MPI_SUCCESS) deleted[deletions++] = (intptr_t)value;
  return callback_code;
}

static int new_key(MPI_Comm_copy_attr_function *copy, void *extra) {
  int key;
  deletions = 0;
  MPI_Comm_create_keyval(copy, note_deletion, &key, extra);
  return key;
}

static intptr_t value_of(MPI_Comm owner, int key) {
  void *value;
  int flag;
  MPI_Comm_get_attr(owner, key, &value, &flag);
  return flag ? (intptr_t)value : -1;
}

SCENARIO(attributes_are_copied_by_their_callbacks, ONCE) {
  int keys[] = {new_key(MPI_COMM_NULL_COPY_FN, NULL), new_key(MPI_COMM_DUP_FN, NULL),
                new_key(copy_plus_one, &deletions), new_key(copy_plus_one, NULL)};
  const intptr_t expected[] = {-1, 10, 11, -1};
  MPI_Comm copy;
  for (int i = 0; i < LENGTH(keys); i++) MPI_Comm_set_attr(comm, keys[i], (void *)10);
  MPI_Comm_dup(comm, &copy);
  for (int i = 0; i < LENGTH(keys); i++) {
    CHECK_EQUAL(value_of(copy, keys[i]), expected[i]);
    MPI_Comm_free_keyval(&keys[i]);
  }
  MPI_Comm_free(&copy);
  CHECK_EQUAL(deletions, 2);
}

SCENARIO(attributes_are_deleted_last_first_even_with_freed_keys, ONCE) {
  int first = new_key(MPI_COMM_NULL_COPY_FN, NULL), second = new_key(MPI_COMM_NULL_COPY_FN, NULL);
  MPI_Comm owner;
  MPI_Comm_dup(comm, &owner);
  MPI_Comm_set_attr(owner, first, (void *)1);
  MPI_Comm_set_attr(owner, first, (void *)2);
  MPI_Comm_set_attr(owner, second, (void *)3);
  MPI_Comm_free_keyval(&first);
  MPI_Comm_free_keyval(&second);
  CHECK_EQUAL(first, MPI_KEYVAL_INVALID);
  MPI_Comm_free(&owner);
  CHECK_EQUAL(deletions, 3);
  CHECK(deleted[0] == 1 && deleted[1] == 3 && deleted[2] == 2);
}

SCENARIO(a_failing_callback_fails_the_call, ONCE | PROMISE) {
  int key = new_key(copy_plus_one, &deletions);
  MPI_Comm copy;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_attr(comm, key, (void *)1);
  callback_code = MPI_ERR_QUOTA;
  CHECK_CAUSE(MPI_Comm_set_attr(comm, key, (void *)2), MPI_ERR_QUOTA, "delete callback");
  CHECK_CAUSE(MPI_Comm_dup(comm, &copy), MPI_ERR_QUOTA, "copy callback");
  callback_code = MPI_SUCCESS;
  CHECK_EQUAL(value_of(comm, key), 1);
  MPI_Comm_free_keyval(&key);
}

SCENARIO(bad_keys_are_refused, ONCE | PROMISE) {
  int type_key, key = new_key(MPI_COMM_NULL_COPY_FN, NULL);
  const int freed = key;
  MPI_Comm_free_keyval(&key);
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &type_key, NULL);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Comm_set_attr(comm, freed, NULL), MPI_ERR_KEYVAL, "was freed");
  CHECK_CAUSE(MPI_Comm_set_attr(comm, type_key, NULL), MPI_ERR_KEYVAL, "not made for");
  CHECK_CAUSE(MPI_Comm_delete_attr(comm, MPI_TAG_UB), MPI_ERR_KEYVAL, "predefined");
  MPI_Type_free_keyval(&type_key);
}

SCENARIO(the_world_has_its_predefined_attributes, ONCE) {
  CHECK(*(int *)value_of(MPI_COMM_WORLD, MPI_TAG_UB) >= 32767);
  CHECK_EQUAL(*(int *)value_of(MPI_COMM_WORLD, MPI_IO), MPI_ANY_SOURCE);
  CHECK_EQUAL(*(int *)value_of(MPI_COMM_WORLD, MPI_APPNUM), 0);
}

SCENARIO(names_are_trimmed_and_null_handles_have_them, ONCE | PROMISE) {
  char name[MPI_MAX_OBJECT_NAME], long_name[2 * MPI_MAX_OBJECT_NAME] = {0};
  int length;
  MPI_Comm_set_name(comm, " grid  ");
  MPI_Comm_get_name(comm, name, &length);
  CHECK(strcmp(name, " grid") == 0 && length == 5);
  memset(long_name, 'x', sizeof long_name - 1);
  MPI_Comm_set_name(comm, long_name);
  MPI_Comm_get_name(comm, name, &length);
  CHECK_EQUAL(length, MPI_MAX_OBJECT_NAME - 1);
  MPI_Win_get_name(MPI_WIN_NULL, name, &length);
  CHECK(strcmp(name, "MPI_WIN_NULL") == 0);
}
