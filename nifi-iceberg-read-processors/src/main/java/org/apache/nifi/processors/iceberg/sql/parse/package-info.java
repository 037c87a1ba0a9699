/** Turns text into a syntax tree of bounded size. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.parse;

import org.jspecify.annotations.NullMarked;
