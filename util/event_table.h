/* event_table.h - the table in which one event of `cstat trace` reaches a writer.
 * It has one row: these columns, and then one or more for each argument. */
#pragma once

#define EVENT_TABLE_ID "event"

enum event_column {
    EVENT_TYPE,     /* "syscall", "tracepoint" or "lost" */
    EVENT_TIME,     /* of its beginning; unknown for a call that began before tracing did */
    EVENT_DURATION, /* known once a call that was seen to begin has returned */
    EVENT_COMM,
    EVENT_TID,
    EVENT_NAME,
    EVENT_RESULT, /* unknown unless the call returned to the program */
    EVENT_RESULT_COMM,
    EVENT_ERROR,
    EVENT_MESSAGE, /* what the error means */
    EVENT_LOST,
    EVENT_FORM,
    EVENT_ARGUMENTS,
};

enum event_form {
    FORM_CALL,
    FORM_BEGUN_CALL,   /* something else happened before it returned */
    FORM_RESUMED_CALL, /* its beginning was shown earlier, or never seen */
    FORM_TRACEPOINT,
    FORM_COMMAND_TRACEPOINT, /* in the launched command itself, which goes without saying */
    FORM_LOST,
};

/* A column's unit says what its value is. They differ in their first letters. */
#define UNIT_STRING "string"     /* the program's own bytes */
#define UNIT_PATH "path"         /* of the descriptor in the column before, whose id it shares */
#define UNIT_COMM "comm"         /* likewise, the name of a pid */
#define UNIT_ITEM "item"         /* one string of a list; unknown where the list is cut */
#define UNIT_VERBATIM "verbatim" /* all the arguments, as text */
#define UNIT_HEX "hex"           /* a result that is an address */
#define UNIT_OCTAL "octal"       /* a result that is a file mode */
