/** The functions of strings and bytes. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.function.text;

import org.jspecify.annotations.NullMarked;
