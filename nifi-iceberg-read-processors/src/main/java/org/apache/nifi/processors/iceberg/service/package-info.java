/** The controller services that describe catalogs. */
@NullMarked
package org.apache.nifi.processors.iceberg.service;

import org.jspecify.annotations.NullMarked;
