/** Typed column vectors, the only form in which rows travel. They hold Iceberg's internal values and never change. */
@NullMarked
package org.apache.nifi.processors.iceberg.batch;

import org.jspecify.annotations.NullMarked;
