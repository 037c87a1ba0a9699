/** The functions of structs, lists, maps and JSON. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.function.nested;

import org.jspecify.annotations.NullMarked;
